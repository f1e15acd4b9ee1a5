/* The usual lines of a Matrix Market file, read many at a time: three whole numbers of up to seven
 * digits, with one space between them. */
#ifndef CP_FORMATS_MARKET_COUNTS_H
#define CP_FORMATS_MARKET_COUNTS_H

#include "formats/market.h"

/* Adds the entries of whole lines to `out`, with the file's rows as cells. Returns where it
 * stopped: at `end`, or at the start of a line, some way before the first that is unusual or out of
 * range. */
char *cp_scan_market_counts(const cp_market *header, char *text, const char *end, cp_triples *out);

#endif
