/* Hints that need no look into the scene: at look-alike characters, literals and file names. */
#include "shell/hints.h"

#include "shell/commands/arguments.h"

const replacement DASHES[] = {{"\u2010", "-"},
                              {"\u2011", "-"},
                              {"\u2012", "-"},
                              {"\u2013", "-"},
                              {"\u2014", "-"},
                              {"\u2212", "-"},
                              {0}};
const replacement CURLY_QUOTES[] = {{"“", "\""}, {"”", "\""}, {"„", "\""},
                                    {"‘", "'"},  {"’", "'"},  {0}};

static bool holds_any(const char *string, const replacement *pairs) {
    for (; pairs->from; pairs++)
        if (strstr(string, pairs->from)) return true;
    return false;
}

static const char *literal_meant_by(const char *word) {
    static const replacement literals[] = {{"true", "true"}, {"false", "false"}, {"null", "null"},
                                           {"none", "null"}, {"nil", "null"},    {"nan", "nan"},
                                           {"inf", "inf"},   {"infinity", "inf"}};
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (equal_in_any_case(word, literals[i].from) && strcmp(word, literals[i].to) != 0)
            return literals[i].to;
    return NULL;
}

/* These are hard to see, and the fault may lie far from them. */
static const char *look_alike_in(const char *statement) {
    if (strstr(statement, "\u00a0")) return "a no-break space";
    if (strstr(statement, "\u200b")) return "a zero-width space";
    if (strstr(statement, "\u3000")) return "an ideographic space";
    if (strstr(statement, "“") || strstr(statement, "„") || strstr(statement, "‘"))
        return "a curly quote";
    return NULL;
}

void hint_at_fault(const char *statement, size_t offset, size_t length) {
    text fault = {0}, plain = {0};
    text_add_bytes(&fault, statement + offset, smaller(length, strlen(statement + offset)));
    text_add_replaced(&plain, text_string(&fault), DASHES);
    const char *literal = literal_meant_by(text_string(&fault));
    const char *look_alike = look_alike_in(statement);
    if (literal)
        say_hint("for the value, type %s", literal);
    else if (text_string(&plain)[0] == '-' && text_string(&fault)[0] != '-')
        say_hint("this is a dash; a minus is typed -, and a comment starts with --");
    else if (starts_with(statement + offset, "\033["))
        say_hint("this is a terminal's colour code; save the text without colours");
    else if (look_alike)
        say_hint("the statement holds %s, which outside quotes is part of a name", look_alike);
    text_free(&fault);
    text_free(&plain);
}

/* ---- File names ---- */

/* As Windows writes a path, and as a C string or JSON doubles that. There it is no mistake. */
#ifdef _WIN32
static const replacement BACKSLASHES[] = {{0}};
#else
static const replacement BACKSLASHES[] = {{"\\\\", "/"}, {"\\", "/"}, {0}};
#endif

static bool folder_exists(const char *path) {
    text folder = {0};
    text_add_bytes(&folder, path, (size_t)(path_last_name(path) - path));
    bool found = !folder.size || file_exists(folder.data);
    text_free(&folder);
    return found;
}

static const char *cause_in(const char *name) {
    if (BACKSLASHES->from && strchr(name, '\\'))
        return "folders are separated by /, not by a backslash";
    if (holds_any(name, CURLY_QUOTES)) return "curly quotes are part of a file's name";
    return "a dash is not a hyphen";
}

static void describe_file(text *hint, const char *typed, const char *meant) {
    text_printf(hint, "%s; did you mean ", cause_in(typed));
    text_add_quoted(hint, meant, strlen(meant));
    text_add(hint, "?");
}

/* The text at the command's FILE, which comes first or after its keyword. */
static const char *file_argument(const char *statement, const topic *command) {
    const char *at = statement + first_word_length(statement);
    if (strstr(command->usage, "[to FILE")) {
        at = strstr(at, " to ");
        if (!at) return "";
        at += strlen(" to ");
    }
    return at + strspn(at, BLANKS);
}

void prepare_file_hint(const char *statement, const topic *command, text *hint) {
    const char *typed = file_argument(statement, command);
    text read = {0}, plain = {0}, meant = {0};
    bool closed;
    read_file_name(typed, &read, &closed);
    text_add_replaced(&plain, typed, BACKSLASHES);
    text_replace(&plain, CURLY_QUOTES);
    /* In the name of a new file, a dash or an apostrophe may well be meant. */
    bool in_curly_quotes = *typed != *text_string(&plain) && strchr("\"'", *text_string(&plain));
    if (!command->writes_file) text_replace(&plain, DASHES);
    read_file_name(text_string(&plain), &meant, &closed);

    const char *name = text_string(&meant);
    if (strcmp(name, text_string(&read)) != 0 && !file_exists(text_string(&read))) {
        bool has_backslash =
            strchr(text_string(&read), '\\') || strpbrk(text_string(&read), "\b\f\n\r\t");
        bool could_be_new = command->writes_file && (in_curly_quotes || has_backslash);
        if (file_exists(name) || (could_be_new && folder_exists(name)))
            describe_file(hint, typed, name);
    }
    text_free(&read);
    text_free(&plain);
    text_free(&meant);
}

void hint_at_database_name(const char *path) {
    static const replacement quotes[] = {{"“", ""}, {"”", ""}, {"„", ""},
                                         {"‘", ""}, {"’", ""}, {0}};
    text meant = {0}, hint = {0};
    text_add_replaced(&meant, path, BACKSLASHES);
    text_replace(&meant, quotes);
    text_replace(&meant, DASHES);
    if (!file_exists(path) && file_exists(text_string(&meant))) {
        describe_file(&hint, path, meant.data);
        say_hint("%s", hint.data);
    }
    text_free(&meant);
    text_free(&hint);
}
