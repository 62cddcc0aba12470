/* The format has no version number. Which runtime wrote a log shows in what its header declares. */
#ifndef EVS_FORMAT_DIALECT_H
#define EVS_FORMAT_DIALECT_H

#include "format/header.h"

/* Sets the stop table, and the meaning and true size of each entry. Needs `low_ids`. */
void evs_apply_dialect(struct evs_header *header);

#endif
