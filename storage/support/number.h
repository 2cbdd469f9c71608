/* Floats as text, whatever the host's locale. */
#ifndef SDB_NUMBER_H
#define SDB_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

enum { SDB_NUMBER_TEXT_SIZE = 32 };

/* The fewest digits that read back as the same value, always with a '.' or an exponent ("1.0",
 * "-0.0", "1e+21"), or "nan", "inf" or "-inf". Returns the length. The text of an f32 also reads
 * back the same by way of an f64. */
size_t sdb_format_f64(double value, char out[SDB_NUMBER_TEXT_SIZE]);
size_t sdb_format_f32(float value, char out[SDB_NUMBER_TEXT_SIZE]);

/* Reads all of `text`, which need not end in NUL, as a decimal number, correctly rounded; one that
 * is too large becomes an infinity. False if it is not a number. */
bool sdb_parse_f64(const char *text, size_t size, double *out);

#endif
