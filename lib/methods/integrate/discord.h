/* Telling a batch effect from a difference in kind, by the shape of the fold changes.
 *
 * A batch effect moves most genes a little, and a treatment raises a few genes a lot. Two
 * different cell types each have a few genes that are far higher than in the other. */
#ifndef CP_INTEGRATE_DISCORD_H
#define CP_INTEGRATE_DISCORD_H

#include <stdbool.h>
#include <stdint.h>

/* ln(rate + 0.5) in fixed point, for a gene's mean rate in counts per 10,000. */
typedef int16_t cp_profile_level;

cp_profile_level cp_level_of(double rate);
/* At least 2 in 10,000. */
bool cp_is_well_expressed(cp_profile_level level);

/* Of the log fold changes of the genes that are well expressed on either side. */
typedef struct {
    double spread; /* their standard deviation, from the median absolute deviation */
    double excess; /* how far the 10 most extreme lie, on average, beyond where a normal of that
                      spread puts them; of the two tails, the lesser */
} cp_discord;

/* Both figures are 0 if there are under 100 such genes. */
cp_discord cp_measure_discord(const cp_profile_level *a, const cp_profile_level *b, int64_t genes);

#endif
