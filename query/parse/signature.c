#include "query/parse/signature.h"

#include "storage/support/text.h"

#include <string.h>

const sdb_signature *sdb_signature_find(sdb_signature_list *list, const char *name) {
    const sdb_signature *signature;
    for (size_t at = 0; (signature = list(at)); at++) {
        if (*signature->name == *name && !strcmp(signature->name, name)) break;
    }
    return signature;
}

const char *sdb_signature_nearest(sdb_signature_list *list, const char *name) {
    sdb_hint hint = {.typed = name};
    for (size_t at = 0; list(at); at++) sdb_hint_offer(&hint, list(at)->name);
    return hint.best;
}
