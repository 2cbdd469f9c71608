/* help, and showing the way to someone who types what the shell does not know. */
#include "shell/commands/commands.h"

#include <ctype.h>
#include <stdlib.h>

enum { TEXT_WIDTH = 80, NAME_WIDTH = 13 };

static void add_wrapped(text *t, const char *words, size_t width) {
    for (size_t used = 0, length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (used && used + 1 + length > width) {
            text_add(t, "\n");
            used = 0;
        }
        text_printf(t, "%s%.*s", used ? " " : "", (int)length, words);
        used += length + (used > 0);
    }
    text_add(t, "\n");
}

static void print_topic(output *out, const topic *t) {
    output_styled(out, STYLE_BOLD, t->usage);
    for (const topic *form = t->forms; form && form->run; form++) {
        text_add(&out->pending, "\n");
        output_styled(out, STYLE_BOLD, form->usage);
    }
    text_printf(&out->pending, "\n  %s\n", t->summary);
    if (t->details) {
        text_add(&out->pending, "\n");
        add_wrapped(&out->pending, t->details, smaller(output_width(out), TEXT_WIDTH));
    }
    if (!t->examples) return;
    text_add(&out->pending, "\nExamples:\n");
    for (const char *line = t->examples; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        text_printf(&out->pending, "  %.*s\n", (int)length, line);
        line += length;
    }
}

static void print_entry(output *out, const topic *t) {
    text_add(&out->pending, "  ");
    output_styled(out, STYLE_CYAN, t->name);
    text_repeat(&out->pending, " ", NAME_WIDTH - strlen(t->name));
    text_add(&out->pending, t->summary);
}

/* Each section in two columns, where there is room. */
static void print_overview(output *out) {
    size_t half = TEXT_WIDTH / 2 - 2 - NAME_WIDTH;
    bool in_pairs = output_width(out) >= TEXT_WIDTH;
    for (size_t first = 0, end; first < topic_count; first = end) {
        for (end = first + 1; end < topic_count && !topics[end].section;) end++;
        output_styled(out, STYLE_BOLD, topics[first].section);
        text_add(&out->pending, "\n");
        size_t lines = in_pairs ? (end - first + 1) / 2 : end - first;
        for (size_t i = first; i < first + lines; i++) {
            print_entry(out, &topics[i]);
            if (i + lines < end) {
                text_repeat(&out->pending, " ", half - smaller(half, strlen(topics[i].summary)));
                print_entry(out, &topics[i + lines]);
            }
            text_add(&out->pending, "\n");
        }
    }
    text_add(&out->pending, "\n`help TOPIC` tells more about any of these, with examples.\n");
}

static void list_topics(call *c, const topic *first, size_t count) {
    static const column columns[] = {{"topic"}, {"usage"}, {"summary"}, {"details"}, {"examples"}};
    table rows = call_table(c, columns, COUNT_OF(columns));
    for (const topic *t = first; t < first + count; t++) {
        scn_value values[] = {string_value(t->name), string_value(t->usage),
                              string_value(t->summary), string_or_null(t->details),
                              string_or_null(t->examples)};
        table_add(&rows, values);
    }
    table_end(&rows);
}

static bool is_guide(const topic *t) { return !t->run && starts_with(t->usage, "help "); }

static const char *nearest_topic(const char *typed, bool with_guides) {
    const char **names = allocate(topic_count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < topic_count; i++)
        if (with_guides || !is_guide(&topics[i])) names[count++] = topics[i].name;
    const char *nearest = scn_nearest_name(typed, names, count);
    free(names);
    return nearest;
}

static const char *topic_that_mentions(const char *word) {
    for (const topic *t = topics; t < topics + topic_count; t++)
        if (strstr(t->usage, word) || (t->details && strstr(t->details, word)) ||
            (t->examples && strstr(t->examples, word)))
            return t->name;
    return NULL;
}

static bool refuse_topic(call *c, const argument *asked) {
    enum { SURELY_A_WORD = 5 }; /* fewer letters turn up inside other words */
    const char *word = asked->word.data;
    const char *meant = strlen(word) >= SURELY_A_WORD ? topic_that_mentions(word) : NULL;
    if (!meant) meant = nearest_topic(word, true);
    if (!meant) meant = topic_that_mentions(word);
    if (!meant)
        return fail_at(c, asked->offset, asked->length,
                       "there is no topic \"%s\"; `help` lists them", word);
    return fail_at(c, asked->offset, asked->length,
                   "there is no topic \"%s\"; did you mean \"%s\"?", word, meant);
}

bool command_help(call *c) {
    const argument *asked = &c->arguments[0];
    const topic *t = asked->given ? find_topic(asked->word.data, asked->word.size) : NULL;
    if (asked->given && !t) return refuse_topic(c, asked);
    if (!for_people(c))
        list_topics(c, t ? t : topics, t ? 1 : topic_count);
    else if (t)
        print_topic(c->out, t);
    else
        print_overview(c->out);
    return true;
}

/* What people type from habit. */
static const char *advice_for(const char *word) {
    static const char *const habits[][2] = {
        {"select", "put `sql` before SQL, or use `find SELECTOR select ...`"},
        {"with", "put `sql` before SQL"},
        {"insert", "`create` makes an entity; SQL can only read here"},
        {"update", "`set` changes fields; SQL can only read here"},
        {"delete", "`destroy` destroys entities, and `remove` takes tags and components away"},
        {"rm", "`destroy` destroys entities"},
        {"mv", "use `move` or `rename`"},
        {"cp", "`instantiate` makes copies"},
        {"mkdir", "`create` makes an entity"},
        {"cat", "`show` tells all about an entity"},
        {"describe", "use `show` for an entity and `schema` for a component"},
        {".tables", "`schema` lists the component types, and `help sql` the tables"},
        {".dump", "`export FILE.jsonl` writes a dump"},
        {".backup", "`save FILE` writes a copy"},
        {"vacuum", "`compact` shrinks the file"},
        {".recover", "`salvage FILE` rescues a damaged file into a new database"},
        {"recover", "`salvage FILE` rescues a damaged file into a new database"},
        {"pack", "`save FILE packed` writes a packed save"},
        {"load", "`restore FILE` loads a save, and `import FILE` adds a scene"},
        {".output", "`.once FILE` sends the next result to a file"},
        {".bail", "a script always stops at its first error"},
        {".headers", "results always have their column names"},
        {".open", "start scenedb again with the other file"},
        {".q", "`.quit` or Ctrl-D leaves"}};
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (equal_in_any_case(word, habits[i][0])) return habits[i][1];
    return NULL;
}

void explain_unknown_word(call *c) {
    if (starts_with(c->statement, "# ") || starts_with(c->statement, "// "))
        fail_at(c, 0, strcspn(c->statement, " "), "a comment starts with --");
    size_t length = first_word_length(c->statement);
    const topic *known = find_topic(c->statement, length);
    bool is_keyword = known && !is_guide(known) && c->statement[0] != '.';
    if (!length || is_keyword || c->error.offset > 0 || c->error.status == SCN_LIMIT) return;

    char word[64], lower[sizeof word];
    snprintf(word, sizeof word, "%.*s", (int)length, c->statement);
    for (size_t i = 0; i <= strlen(word); i++) lower[i] = (char)tolower((unsigned char)word[i]);
    const char *advice = advice_for(word), *meant = nearest_topic(lower, false);
    if (advice)
        fail_at(c, 0, length, "there is no command \"%s\"; %s", word, advice);
    else if (meant)
        fail_at(c, 0, length, "there is no command \"%s\"; did you mean \"%s\"?", word, meant);
    else
        fail_at(c, 0, length, "there is no command \"%s\"; %s", word,
                isupper((unsigned char)*word) ? "a path by itself starts with / or ./"
                                              : "`help` lists them");
}
