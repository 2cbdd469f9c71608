/* Writing answers. Commas look after themselves. */
#ifndef SHELL_JSON_H
#define SHELL_JSON_H

#include "shell/commands/summary.h"
#include "shell/explorer/request.h"

/* `opening` is "{" or "[", or "" before a plain element. The caller closes it. */
void begin_member(text *t, const char *key, const char *opening);
void begin_element(text *t, const char *opening);

void put_value(text *t, const char *key, scn_value value);

static inline void put_string(text *t, const char *key, const char *string) {
    put_value(t, key, string_value(string));
}

static inline void put_count(text *t, const char *key, uint64_t count) {
    put_value(t, key, count_value(count));
}

static inline void put_flag(text *t, const char *key, bool flag) {
    put_value(t, key, bool_value(flag));
}

/* A scene's values travel as strings that hold their literals. So each stays exact, shows its kind,
 * and can come back in a statement. */
void add_literal(request *r, const scn_value *value);
void put_literal(request *r, const char *key, const scn_value *value);

/* Has the answer's "names" tell the entity's name, or that it is gone. */
void mention(request *r, scn_id entity);
bool put_names(request *r);

/* The members of a row of the tree. */
void put_summary(request *r, const summary *f);

/* All but its entity. */
void put_difference(request *r, const scn_difference *d);

#endif
