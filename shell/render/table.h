/* Rows, in whichever output mode is set. */
#ifndef SHELL_TABLE_H
#define SHELL_TABLE_H

#include "shell/render/values.h"
#include "shell/terminal/output.h"

typedef enum mode { MODE_BOX, MODE_LINE, MODE_CSV, MODE_JSON, MODE_JSONL } mode;

#define MODE_CHOICES "box|line|csv|json|jsonl"
const char *mode_name(mode chosen);
bool mode_from_name(const char *name, mode *out_mode);

/* The other modes are for programs: they keep to fixed columns and never leave a row out. */
static inline bool is_for_people(mode chosen) { return chosen <= MODE_LINE; }

typedef struct table_format {
    mode mode;
    bool raw_csv;    /* leave cells that a spreadsheet would run as formulas as they are */
    size_t max_rows; /* SIZE_MAX for all */
} table_format;

typedef struct column {
    const char *name;
    bool is_json; /* its strings hold JSON, which the JSON modes embed */
} column;

typedef struct box box;

typedef struct table {
    output *out;
    table_format format;
    const column *columns;
    size_t column_count;
    text *headings; /* the names, as the mode prints them */
    box *box;
    uint64_t shown;
    uint64_t hidden;   /* past max_rows. A caller that knows how many more there are adds them. */
    bool uncounted;    /* there are more than `hidden` says */
    double count_till; /* hidden rows are counted until this time */
} table;

/* The columns must last until table_end. */
table table_begin(output *out, table_format chosen, const column *columns, size_t count);

/* Takes a value for each column. False if no more rows are wanted. */
bool table_add(table *rows, const scn_value *values);

/* Passes on the rows that are kept back to be measured. */
void table_flush(table *rows);
void table_end(table *rows);

#endif
