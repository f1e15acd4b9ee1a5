/* Compressing lines of numbers as gzip, several times as fast as a general compressor. That spends
 * its time in a search for repeats, and here the caller knows where they are. */
#ifndef CP_TEXT_DEFLATE_NUMBERS_H
#define CP_TEXT_DEFLATE_NUMBERS_H

#include "base/arena.h"

enum { CP_LONGEST_PHRASE = 64, CP_PHRASE_PADDING = 16 };

/* Text of the characters "0123456789 \n+-.e", cut into phrases that often begin like the one
 * before. The padding after it must be readable. */
typedef struct {
    const char *text;
    const uint8_t *length; /* of each phrase, from 1 to CP_LONGEST_PHRASE */
    int64_t count;
} cp_phrases;

/* Writes the small members of bgzip, which can be inflated side by side, and returns their size.
 * `out` has the cp_deflate_room of the text. No phrases give the empty member that ends a file. */
size_t cp_gzip_phrases(cp_phrases phrases, unsigned char *out);

#endif
