#include "shell/commands/arguments.h"

#include <ctype.h>

static const topic history_forms[] = {
    {NULL, "history", "history on [megabytes N] [commits N]", .run = command_history_on,
     NEEDS_TO_WRITE},
    {NULL, "history", "history off", .run = command_history_off, NEEDS_TO_WRITE},
    {0}};

static const topic diff_forms[] = {{NULL, "diff", "diff revision REVISION [locators path|id]",
                                    .run = command_diff_revision, NEEDS_SNAPSHOT},
                                   {0}};

/* The examples of each topic run, in order, on the level that `help start` builds. */
const topic topics[] = {
    {"Look around", "ls", "ls [SELECTOR]", "list children",
     "Lists the children of the current entity, or of each match.", "ls\nls /Level", command_ls,
     NEEDS_SNAPSHOT},
    {NULL, "cd", "cd [SELECTOR]", "set the current entity",
     "Relative paths start at the current entity. `cd` alone goes to /, `cd ~` to the shelf and "
     "`cd -` back. If the current entity is destroyed, the shell moves up.",
     "cd /Level/Hall\ncd ..\ncd -", command_cd, NEEDS_SNAPSHOT},
    {NULL, "pwd", "pwd", "print the current entity", NULL, "pwd", command_pwd, NEEDS_FILE},
    {NULL, "tree", "tree [SELECTOR] [depth N] [width N] [locators path|id]", "draw the hierarchy",
     "Shows each entity with its id, tags and components. A large tree is cut to size, with a "
     "count of the rest. `depth` is the number of levels below the start, and `width` the number "
     "of children shown for each entity. N may be `all`. In rows for programs, `locators id` gives "
     "@id in place of each path, which keeps a very deep tree short.",
     "tree\ntree /Level depth 1\ntree /Level width 2", command_tree, NEEDS_SNAPSHOT},
    {NULL, "show", "show [SELECTOR]", "all about an entity",
     "Shows the fields, tags, world position and groups of each match, and who refers to it at any "
     "depth. A nested value that does not fit its line is unfolded below it.",
     "show /Level/Hall/Goblin\nshow @1", command_show, NEEDS_SNAPSHOT},
    {NULL, "map", "map [SELECTOR] [to FILE.svg] [plane xz|xy|zy] [frame all] [by EXPRESSION]",
     "a picture from above",
     "Draws the matches at their world positions, marked by tag or `by` a value. A single match "
     "comes with all that is below it. The plane suits the scene unless you name one. A few "
     "entities very far from the rest are left out and counted, unless you say `frame all`.",
     "map /Level\nmap #enemy plane xy by Health.hp\nmap //* to level.svg", command_map,
     NEEDS_SNAPSHOT, true},
    {NULL, "explore", "explore [port N] [no browser]", "see it in the browser",
     "Serves a page with the tree, a map, an inspector and queries, until Ctrl-C. It shows what "
     "other processes commit, and can edit unless the file is read-only. Only this machine can "
     "reach it, and only at the address that is printed. `no browser` does not open that address.",
     NULL, command_explore, NEEDS_FILE},
    {NULL, "schema", "schema [COMPONENT]", "the component types",
     "Prints each type as the statement that defines it, after the structs and enums that it "
     "needs. In rows for programs it lists only the components' fields; `types` has the rest.",
     "schema\nschema Health", command_schema, NEEDS_SNAPSHOT},
    {NULL, "types", "types [TYPE]", "the structs and enums",
     "Prints them all, or one with those that it is made of.",
     "enum Stage { idle, active }\nstruct Quest { stage: Stage }\ntypes\ntypes Stage",
     command_types, NEEDS_SNAPSHOT},
    {NULL, "tags", "tags", "the tags in use",
     "Counts the entities that hold exactly each tag, in the scene and on the shelf.", "tags",
     command_tags, NEEDS_SNAPSHOT},
    {NULL, "stats", "stats", "sizes and counts", NULL, "stats", command_stats, NEEDS_SNAPSHOT},

    {"Ask", "find", "find SELECTOR [select EXPRESSION [as NAME], ...]", "list the matches",
     "Gives ids and locators in tree order, or what you select. Then may come `group by`, "
     "`having`, `order by` with `desc`, and `limit`. A selector by itself is short for `find`.",
     "find #enemy\n"
     "find #enemy select name(), Health.hp as hp order by hp desc limit 10\n"
     "find #enemy select parent() as room, sum(Health.hp) group by room"},
    {NULL, "count", "count SELECTOR", "count the matches", NULL, "count /Level//*"},
    {NULL, "assert", "assert none SELECTOR [MESSAGE]", "fail if anything matches",
     "Lists each match, with its source file and line if it has them. A script goes on to its next "
     "statement, and ends with exit status 1.",
     "assert none [Health.hp > Health.max] \"healed past the maximum\"", command_assert,
     NEEDS_SNAPSHOT},
    {NULL, "explain", "explain STATEMENT", "show a query's plan", NULL,
     "explain find #enemy[Health.hp < 10]"},
    {NULL, "sql", "sql SELECT ...", "query with SQL",
     "Runs read-only on a SQLite mirror of what is committed. The tables are entities (id, parent, "
     "sort, name, key, shelved, enabled, static), tags (entity, tag), groups (owner, position, "
     "member), paths (entity, path, depth), and c_NAME (_entity, then the fields) for each "
     "component.",
     "sql SELECT tag, count(*) FROM tags GROUP BY tag\n"
     "sql SELECT path, hp FROM c_Health JOIN paths ON entity = _entity"},

    {"Change", "create", "create PATH [#TAG ...] [COMPONENT { FIELD: VALUE, ... } ...]",
     "make an entity", "Always makes a new entity, and any ancestors that are missing.",
     "create /Level/Orc #enemy Health { hp: 30 } Transform { position: [1, 0, 2] }"},
    {NULL, "set", "set SELECTOR COMPONENT.FIELD = EXPRESSION, ...", "change fields",
     "Changes only the matches that have the component.",
     "set #enemy Health.hp = Health.hp - 5, Health.max = 50"},
    {NULL, "add", "add SELECTOR [#TAG ...] [COMPONENT { FIELD: VALUE, ... } ...]",
     "add tags and components", "A tag or component that is there already stays as it is.",
     "add //Chest #mimic Health { hp: 5 }"},
    {NULL, "remove", "remove SELECTOR [#TAG ...] [COMPONENT ...]", "drop tags and components", NULL,
     "remove /Level/Hall/Goblin #enemy Health"},
    {NULL, "rename", "rename SELECTOR to \"NAME\"", "change a name", NULL,
     "rename /Level/Hall/Goblin to \"Grub\""},
    {NULL, "move", "move SELECTOR to PARENT [at POSITION] [keep world]", "change the parent",
     "`to /` makes a root, and `to ~/` puts the subtree on the shelf. The local transform is kept, "
     "or with `keep world` the place in the world.",
     "move /Level/Hall/Goblin to /Level/Vault at 0 keep world"},
    {NULL, "destroy", "destroy [tree] SELECTOR [with groups] [unlink] [keep children]",
     "destroy entities",
     "`tree` adds the subtrees, and `with groups` the members of the groups that these own. It is "
     "refused if it would split a group, unless you say `unlink`, or leave a child behind, unless "
     "you say `keep children`.",
     "destroy #enemy[Health.hp < 10]\ndestroy tree /Level/Vault with groups"},
    {NULL, "link", "link SELECTOR to OWNER", "join an entity's group",
     "A group is enabled, copied and destroyed as one.", "link //Chest to /Level/Hall/Goblin"},
    {NULL, "unlink", "unlink SELECTOR [from OWNER]", "leave a group", NULL,
     "link //Chest to /Level/Hall/Goblin\nunlink //Chest"},
    {NULL, "prefab", "prefab SELECTOR as ~/NAME", "copy to the shelf", NULL,
     "prefab /Level/Hall/Goblin as ~/Goblin"},
    {NULL, "instantiate", "instantiate SELECTOR under PARENT [times N]", "make copies",
     "Copies the entity, the members of its group and their subtrees.",
     "instantiate /Level/Hall/Goblin under /Level/Vault times 50"},
    {NULL, "enable", "enable SELECTOR", "set the enabled flag",
     "Also sets it on the members of the entity's group. Children do not inherit it.",
     "enable #enemy"},
    {NULL, "disable", "disable SELECTOR", "clear the enabled flag", NULL, "disable #enemy"},
    {NULL, "static", "static SELECTOR", "mark as rarely moving", NULL, "static /Level//*"},
    {NULL, "dynamic", "dynamic SELECTOR", "clear the static mark", NULL, "dynamic #enemy"},
    {NULL, "component", "component NAME { FIELD: TYPE [= DEFAULT], ... }",
     "define a component type",
     "The types are bool, i8 to i64, u8 to u64, f32, f64, vec2, vec3, vec4, quat, mat4, string, "
     "bytes and entity, and arrays T[n] and lists T[]. `help nesting` has the rest. Saying it "
     "again adds to the type.",
     "component Door { open: bool, key: entity, sounds: string[] }"},
    {NULL, "struct", "struct NAME { FIELD: TYPE [= DEFAULT], ... }", "define a type for fields",
     "Structs nest, also in lists, maps and themselves. Fields that a value omits take their "
     "defaults. Saying it again adds to the type.",
     "struct Item { id: string, count: i32 = 1 }\n"
     "component Bag { items: Item[], held: Item? }\n"
     "add //Troll Bag { items: [{ id: \"club\" }, { id: \"bone\", count: 3 }] }"},
    {NULL, "enum", "enum NAME { MEMBER, ... }", "define a set of names",
     "A value is written and read as a member's name, in quotes. The first member is the default. "
     "Saying it again adds members.",
     "enum Mood { calm, angry }\ncomponent Mind { mood: Mood }\n"
     "add //Troll Mind { mood: \"angry\" }\nfind [Mind.mood = \"angry\"]"},
    {NULL, "alter", "alter TYPE add|drop|rename ...", "change a type",
     "TYPE is a component, a struct or an enum. The file remembers former names, and `schema` "
     "shows them.",
     "alter Health add armor: f32 = 0\nalter Health rename armor to shield\n"
     "alter Health drop shield\nalter Health rename to Vitals"},
    {NULL, "index", "index [FIELD | name()]", "make or list indexes",
     "Queries use one where it pays, and give the same results. Each write to the field costs "
     "more.",
     "index Health.hp\nindex name()\nindex"},
    {NULL, "drop", "drop component|index ...", "delete a type or an index",
     "A component goes from every entity, in the scene and on the shelf.",
     "drop component Health\nindex name()\ndrop index name()"},
    {NULL, "meta", "meta [NAME = VALUE]", "set or list metadata",
     "Small named values for a load screen. Setting one to null removes it.",
     "meta play_time = 3600\nmeta"},

    {"Transactions", "begin", "begin", "open a transaction",
     "Without one, each statement is committed by itself. The prompt shows (txn) while it is open, "
     "and other writers wait. Leaving the shell rolls it back.",
     "begin\ndestroy #enemy\nrollback"},
    {NULL, "commit", "commit", "make it durable", NULL, "begin\ndisable #enemy\ncommit"},
    {NULL, "rollback", "rollback [to NAME]", "undo it, or part of it", NULL,
     "begin\nsavepoint calm\ndestroy #enemy\nrollback to calm\nrollback"},
    {NULL, "savepoint", "savepoint NAME", "mark a point to return to",
     "`release NAME` forgets the point and keeps the changes.",
     "begin\nsavepoint calm\nrelease calm\ncommit"},
    {NULL, "log", "log [N]", "recent commits",
     "The newest first: 20, or N, which may be `all`. The file keeps only so many.", "log\nlog 2",
     command_log, NEEDS_SNAPSHOT},
    {NULL, "watch", "watch [SELECTOR] [since REVISION]", "follow changes live",
     "Prints a row for each change that any process commits, until Ctrl-C. With a selector it "
     "prints which entities entered, left or changed within the matches. `since` starts after an "
     "earlier revision. In memory nothing else can commit, so it ends after the newest.",
     "watch since 0\nwatch #enemy[Health.hp < 10] since 0", command_watch, NEEDS_FILE},

    {"Go back", "undo", "undo [N] [conflicts keep|replace]", "take back commits",
     "Takes back this run's last commit, or the last N, which may be `all`. With `history on` it "
     "goes on into earlier runs. What others have committed stays. If they have changed the same "
     "thing, it refuses and says who, unless you say to keep their change or to replace it.",
     "destroy tree /Level/Vault\nset #enemy Health.hp = 1\nundo 2", command_undo, NEEDS_FILE},
    {NULL, "redo", "redo [N] [conflicts keep|replace]", "do undone ones again",
     "Any other change forgets what could have been redone.", "disable #enemy\nundo\nredo",
     command_redo, NEEDS_FILE},
    {NULL, "history", "history [SELECTOR] [since REVISION]", "who changed what",
     "`history on` makes every writer keep its changes in the file, 64 megabytes of them unless "
     "you set a limit, and `history off` drops them. `history` lists them, the newest first, with "
     "the old and new values. @ID also finds an entity that has been destroyed.",
     "history on commits 1000\nset #enemy Health.hp = 1\nhistory //Goblin\nhistory off",
     command_history, NEEDS_SNAPSHOT, .forms = history_forms},
    {NULL, "revert", "revert to REVISION", "return to a revision",
     "Needs `history on` since then. It is a new commit, which can be undone. `diff revision N` "
     "shows beforehand what would go.",
     NULL, command_revert, NEEDS_TO_WRITE},

    {"Files", "import", "import FILE [full] [update] [under SELECTOR] [tag #TAG] [prefix TEXT]",
     "add a scene or a project",
     "Reads glTF, GLB, Godot (.tscn), Unity (.unity, .prefab), a dump or a save of either kind, "
     "and tells which by the content. `tag` marks all that it creates, so that one `destroy` "
     "unloads it again. `prefix` goes before each key, so that a level can be loaded twice and "
     "keep its keys. `full` expands every instance and makes properties fields. FILE may be a "
     "project's folder, which is always imported so. `update` revises an earlier full import, and "
     "reads only what has changed.",
     "export vault.gltf from /Level/Vault\nimport vault.gltf under /Level/Hall tag #annex\n"
     "import vault.gltf under /Level/Hall tag #annex prefix east/\ndestroy #annex",
     command_import, NEEDS_TO_WRITE},
    {NULL, "export", "export FILE [from SELECTOR]", "write dump, glTF or DOT",
     "The extension decides: .jsonl is the lossless dump, .gltf has the hierarchy and transforms, "
     "and .dot is for Graphviz. `from` takes only the matches and their subtrees.",
     "export level.jsonl\nexport hall.dot from /Level/Hall", command_export, NEEDS_SNAPSHOT, true},
    {NULL, "save", "save FILE [packed] [with history]", "write a copy",
     "A plain copy is itself a scene database. A packed one is compressed, opens read-only, and is "
     "sealed if scenedb was started with --key-file. It replaces FILE whole or not at all, but "
     "never a dump or a glTF, Godot or Unity scene. The stored history stays out unless you ask "
     "for it.",
     "save slot1.scndb\nsave slot1.save packed", command_save, NEEDS_FILE, true},
    {NULL, "restore", "restore FILE", "load a saved copy back",
     "Makes this database equal to the copy, plain or packed, in one transaction.",
     "save slot1.scndb\ndestroy #enemy\nrestore slot1.scndb", command_restore, NEEDS_TO_WRITE},
    {NULL, "diff", "diff FILE [by id|key|path] [locators path|id]", "compare with a file",
     "FILE is a save, a dump, a source file or a folder. Entities are paired by id against a save "
     "or a dump, and by key against a source file, unless you say otherwise. `locators id` gives "
     "@id in place of each path. `diff revision N` compares with an earlier revision in the stored "
     "history.",
     "save before.scndb\nset #enemy Health.hp = 1\ndiff before.scndb", command_diff, NEEDS_SNAPSHOT,
     .forms = diff_forms},
    {NULL, "merge", "merge FILE base FILE [prefer ours|theirs]", "bring in their changes",
     "Makes the changes that lead from the second file to the first. Each is a save or a dump, and "
     "the base is the one that this database came from too. It lists what both sides have changed "
     "in different ways, and then changes nothing unless you say whose changes to prefer.",
     "save base.scndb\ndisable #enemy\nsave theirs.scndb\nundo\nset #enemy Health.hp = 1\nmerge "
     "theirs.scndb base base.scndb",
     command_merge, NEEDS_TO_WRITE},
    {NULL, "mirror", "mirror FILE", "write a SQLite copy",
     "A standalone file with the tables of `help sql`, for any SQLite tool.", "mirror level.sqlite",
     command_mirror, NEEDS_FILE, true},
    {NULL, "check", "check", "look for damage",
     "Verifies every page, every checksum and every rule of the scene model.", "check",
     command_check, NEEDS_FILE},
    {NULL, "compact", "compact", "shrink the file",
     "Gives free space back, and prints the file's size before and after. Ids, the revision and "
     "the log stay. No transaction may be open, and no other process may have the file open.",
     "destroy tree /Level/Vault\ncompact", command_compact, NEEDS_FILE},
    {NULL, "salvage", "salvage FILE", "rescue a damaged file",
     "Fills this database, which must be empty, with what can be trusted in a damaged save of "
     "either kind: scenedb rescued.scndb 'salvage broken.scndb'. FILE is only read. Each row tells "
     "of something that was lost or may be stale. Entities whose parent is lost go under "
     "/lost+found.",
     NULL, command_salvage, NEEDS_TO_WRITE},

    {"The shell", ".mode", ".mode [" MODE_CHOICES "] [raw]", "how results are printed",
     "box and line are for people. csv, json and jsonl are for programs, and never leave a row "
     "out. In csv, text that a spreadsheet would run as a formula gets a ' in front; `.mode csv "
     "raw` turns that off.",
     ".mode jsonl\nfind #enemy\n.mode box", command_mode},
    {NULL, ".maxrows", ".maxrows [N]", "how many rows are shown",
     "N may be `all`. Without N, each command goes back to its own limit.", ".maxrows 2\nfind //*",
     command_maxrows},
    {NULL, ".once", ".once FILE", "next result to a file", NULL,
     ".mode csv\n.once enemies.csv\nfind #enemy select name(), Health.hp", command_once,
     NEEDS_NOTHING, true},
    {NULL, ".read", ".read FILE", "run a script",
     "The first error stops it, and rolls back a transaction that it began.",
     ".once types.scn\nschema Health\n.read types.scn", command_read},
    {NULL, ".timer", ".timer [on|off]", "time each statement", NULL, ".timer on\ncount //*",
     command_timer},
    {NULL, ".quit", ".quit", "leave; so does Ctrl-D", NULL, ".quit", command_quit},
    {NULL, "help", "help [TOPIC]", "details and examples", NULL, "help\nhelp tree", command_help},

    {"Guides", "start", "help start", "a first scene",
     "Import a level of your own with `import FILE`, or build this one, which the examples of all "
     "other topics use.",
     "component Health { hp: i32 = 100, max: i32 = 100 }\n"
     "create /Level/Hall/Goblin #enemy Health { hp: 8 }\n"
     "create /Level/Vault Transform { position: [12, 0, 5] }\n"
     "create /Level/Vault/Chest #loot Transform { position: [2, 0, 1] }\n"
     "create /Level/Vault/Troll #enemy.boss Health\n"
     "tree"},
    {NULL, "selectors", "help selectors", "saying which entities",
     "A selector is a path, a tag or a condition in brackets, and these combine. It has no spaces "
     "outside brackets, quotes and set operators. Quote a name that has other characters than "
     "letters, digits, _, - and dots.",
     "find /Level/Hall/Goblin          -- a path; .. and . work too\n"
     "find /Level/*                    -- children; * and ? match in names\n"
     "find /Level//Ch*                 -- descendants at any depth\n"
     "find /Level/\"Door (1)\"           -- a quoted name is literal\n"
     "find ~~[Health]                  -- the scene and the shelf\n"
     "find @2//*                       -- below an id\n"
     "find ~/*                         -- the shelf\n"
     "find #enemy                      -- covers #enemy.boss; #=enemy does not\n"
     "find //*[Health and not #enemy.boss]\n"
     "find [Health.hp < 10]\n"
     "find [distance(/Level/Vault) < 5]\n"
     "find (#enemy union #loot) except /Level/Hall//*    -- also intersect"},
    {NULL, "expressions", "help expressions", "operators and functions",
     "Operators: and or not, = != < <= > >=, in, like, ilike, is null, + - * / %, and -> to follow "
     "a reference. Functions: id() key() name() locator() parent() depth() index() tags() "
     "enabled() static() world() world_scale() world_rotation() uses(selector) distance(point or "
     "selector) inside(min, max) count(selector) has(selector) alive(entity) len(x), and the usual "
     "maths. A field of an absent component is null.",
     "find [name() like \"G*\" or Health.hp in [1, 2, 100]]\n"
     "find /Level/*[has(./Chest)] select name(), count(./*), world().x"},
    {NULL, "nesting", "help nesting", "structs, maps and lists",
     "A field's type may also be a struct, an enum, map<K, V> with string, integer, enum or entity "
     "keys, T? which may be null, char[n], or any. These nest. Go inside with .field, [index] and "
     "[key]; what is missing reads as null. [*] takes every element, and [where CONDITION] some. "
     "Functions: len() keys() values() total() average() smallest() largest() without(map, key).",
     "struct Item { id: string, count: i32 = 1 }\n"
     "component Bag { items: Item[], kills: map<string, i32>, extra: any }\n"
     "add //Troll Bag { items: [{ id: \"club\" }, { id: \"bone\", count: 3 }] }\n"
     "show //Troll\n"
     "find [\"club\" in Bag.items[*].id] select total(Bag.items[*].count)\n"
     "find //Troll select Bag.items[where count > 1], keys(Bag.kills)\n"
     "set //Troll Bag.items[1].count = 2, Bag.kills[\"knight\"] = 1\n"
     "remove //Troll Bag.items[0]"},
    {NULL, "memory", "help memory", "a database with no file",
     "`scenedb --memory` starts an empty database that is gone when you leave. `restore` loads a "
     "save of either kind into it, and `save` writes one. That is also how a packed save is "
     "changed.",
     "save slot1.save packed\nrestore slot1.save"},
    {NULL, "sealing", "help sealing", "encrypted saves",
     "`scenedb --key-file FILE` reads a key of 64 hexadecimal digits; `openssl rand -hex 32` makes "
     "one. It seals every packed save that is written, and opens those that are read. A save that "
     "is not sealed is then refused, unless you add --allow-unsealed. Plain saves, dumps and the "
     "working file are never encrypted."},
    {NULL, "keys", "help keys", "editing at the prompt",
     "Tab completes commands, paths, tags, components, fields and file names. Up and Down go "
     "through the history, and Ctrl-R searches it. Ctrl-C cancels what is running, or clears the "
     "line. Ctrl-D leaves. A statement ends at ; or at the end of a line that leaves nothing "
     "open."},
};

const size_t topic_count = COUNT_OF(topics);

size_t first_word_length(const char *statement) {
    size_t dot = statement[0] == '.';
    size_t letters =
        strspn(statement + dot, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    return letters ? dot + letters : 0;
}

const topic *find_topic(const char *name, size_t length) {
    size_t dot = name[0] == '.';
    if (length == dot + 4 && starts_with(name + dot, "exit")) return find_topic("quit", 4);
    for (size_t i = 0; length && i < topic_count; i++) {
        const char *bare = topics[i].name + (topics[i].name[0] == '.');
        if (strlen(bare) == length - dot && starts_with(name + dot, bare)) return &topics[i];
    }
    return NULL;
}

/* A form that needs a number is not meant without one: `diff revision` reads a file of that name.
 */
static bool has_form(const char *arguments, const topic *form) {
    const char *word = strchr(form->usage, ' ') + 1;
    size_t length = strcspn(word, " ");
    arguments += strspn(arguments, BLANKS);
    if (strcspn(arguments, BLANKS) != length || strncmp(arguments, word, length) != 0) return false;
    arguments += length + strspn(arguments + length, BLANKS);
    return !starts_with(word + length, " REVISION") || isdigit((unsigned char)*arguments);
}

const topic *find_command(const char *statement) {
    size_t length = first_word_length(statement);
    const topic *found = find_topic(statement, length);
    for (const topic *form = found ? found->forms : NULL; form && form->run; form++)
        if (has_form(statement + length, form)) return form;
    return found && found->run ? found : NULL;
}
