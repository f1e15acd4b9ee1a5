#include "plot/look.h"

#include "base/number.h"
#include "base/order.h"
#include "graph/sets.h"
#include "plot/levels.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    double value; /* NaN if not given */
    bool percentile;
} limit;

struct cp_look {
    cp_arena *arena;
    cp_look_options options;
    const cp_colours *set, *ramp; /* palettes given by name, or NULL */
    cp_colours listed;            /* colours given one by one */
    cp_words painted;             /* groups given a colour */
    cp_colour *paint;
    limit limit[2];
    cp_level_book book;
    cp_index *seen; /* every group so far */
    bool scaled;
};

static bool take_named_palette(cp_look *look, const char *name)
{
    for (const cp_named_palette *known = cp_named_palettes; known->name; known++)
        if (!strcasecmp(known->name, name)) {
            *(known->ramp ? &look->ramp : &look->set) = known->colours;
            return true;
        }
    return false;
}

static cp_status refuse_colour(cp_arena *arena, const char *text)
{
    cp_words names = {0};
    for (const cp_named_palette *known = cp_named_palettes; known->name; known++)
        cp_words_add(arena, &names, known->name);
    return cp_misuse("--palette: \"%s\" is no colour (navy, #1b9e77) and no palette (%s)", text,
                     cp_words_summary(arena, &names, (int)names.count));
}

static cp_status read_palette(cp_look *look)
{
    cp_arena *arena = look->arena;
    const cp_words items = cp_split_commas(arena, &look->options.palette);
    cp_colour *listed = CP_NEW(arena, cp_colour, items.count);
    look->listed.colour = listed;
    look->paint = CP_NEW(arena, cp_colour, items.count);
    const char *start = NULL; /* of a group's name that holds a comma */
    for (int64_t i = 0; i < items.count; i++) {
        const char *item = start ? cp_format(arena, "%s,%s", start, items.item[i]) : items.item[i];
        const char *sign = strrchr(item, '=');
        start = NULL;
        if (sign) {
            if (!cp_parse_colour(sign + 1, &look->paint[look->painted.count]))
                return refuse_colour(arena, sign + 1);
            cp_words_add(arena, &look->painted, cp_format(arena, "%.*s", (int)(sign - item), item));
        } else if (cp_parse_colour(item, &listed[look->listed.count])) {
            look->listed.count++;
        } else if (!take_named_palette(look, item)) {
            start = item;
        }
    }
    return start ? refuse_colour(arena, start) : CP_OK;
}

static bool read_limit(const char *text, limit *out)
{
    *out = (limit){NAN, *text == 'q'};
    return !*text || (cp_parse_number(text + out->percentile, &out->value) &&
                      (!out->percentile || (out->value >= 0 && out->value <= 100)));
}

static cp_status read_limits(cp_look *look)
{
    const char *text = look->options.limits ? look->options.limits : ",";
    const char *comma = strchr(text, ',');
    limit *low = &look->limit[0], *high = &look->limit[1];
    if (!comma || !read_limit(cp_format(look->arena, "%.*s", (int)(comma - text), text), low) ||
        !read_limit(comma + 1, high) ||
        (low->percentile == high->percentile && low->value >= high->value))
        return cp_misuse("--limits takes LOW,HIGH in rising order, as in 0,3 or q5,q95 or ,q99; "
                         "not \"%s\"",
                         text);
    return CP_OK;
}

cp_status cp_look_new(cp_arena *arena, const cp_look_options *options, cp_look **out)
{
    cp_look *look = *out = CP_NEW(arena, cp_look, 1);
    *look = (cp_look){arena, *options, .book = {.arena = arena}, .seen = cp_index_new(arena)};
    CP_TRY(read_palette(look));
    return read_limits(look);
}

void cp_look_set_blocks(cp_look *look, cp_block *const *blocks, int64_t count)
{
    look->book = (cp_level_book){look->arena, blocks, count, .columns = {0}};
}

/* A word is split at its commas unless the whole of it is a known name. */
static cp_words split_names(cp_arena *arena, const cp_words *words, const cp_index *known)
{
    cp_words names = {0};
    for (int64_t i = 0; i < words->count; i++)
        if (cp_index_find(known, words->item[i]) >= 0)
            cp_words_add(arena, &names, words->item[i]);
        else
            names = cp_split_text(arena, names, words->item[i], ",");
    return names;
}

/* The levels to show, in their order. `place` is each level's usual one. */
static int32_t *choose_levels(const cp_look *look, const cp_labels *groups, const int32_t *place,
                              int32_t *count)
{
    cp_arena *arena = look->arena;
    const cp_words first = split_names(arena, &look->options.order, look->seen),
                   only = split_names(arena, &look->options.only, look->seen);
    bool thinned = false;
    for (int32_t g = 0; g < groups->levels; g++)
        thinned |= cp_words_find(&only, groups->name[g]) >= 0;
    double *key = CP_NEW(arena, double, groups->levels);
    *count = 0;
    for (int32_t g = 0; g < groups->levels; g++) {
        const int64_t asked = cp_words_find(&first, groups->name[g]);
        const bool shown = !thinned || cp_words_find(&only, groups->name[g]) >= 0;
        key[g] = !shown ? NAN : (double)(asked >= 0 ? asked : first.count + place[g]);
        *count += shown;
    }
    return cp_order(arena, key, groups->levels);
}

/* `place` is for each group as shown. A list of colours, or a ramp, follows the order shown. */
static cp_colour *colour_groups(const cp_look *look, const cp_labels *groups, const int32_t *place)
{
    cp_arena *arena = look->arena;
    int32_t places = groups->levels;
    for (int32_t g = 0; g < groups->levels; g++)
        places = CP_MAX(places, place[g] + 1);
    const bool listed = look->listed.count > 0, by_place = !listed && places <= CP_MOST_GROUPS;
    const cp_colour *palette =
        cp_extend_palette(arena, listed ? look->listed : *(look->set ? look->set : &CP_OKABE_ITO),
                          by_place ? places : groups->levels);
    cp_colour *colour = CP_NEW(arena, cp_colour, groups->levels);
    for (int32_t g = 0; g < groups->levels; g++) {
        const int64_t painted = cp_words_find(&look->painted, groups->name[g]);
        if (painted >= 0)
            colour[g] = look->paint[painted];
        else if (!listed && !strcmp(groups->name[g], "unknown"))
            colour[g] = CP_PALE;
        else if (look->ramp && !look->set && !listed)
            colour[g] = cp_ramp_colour(look->ramp, (g + 0.5) / groups->levels);
        else
            colour[g] = palette[by_place ? place[g] : g];
    }
    return colour;
}

static cp_status arrange(cp_look *look, const char *column, bool keep_order, cp_variable *variable)
{
    cp_arena *arena = look->arena;
    const cp_labels old = variable->groups;
    cp_labels *groups = &variable->groups;
    int32_t *usual;
    CP_TRY(cp_place_levels(&look->book, column, &old, &usual));
    for (int32_t g = 0; g < old.levels; g++)
        cp_index_add(look->seen, old.name[g]);
    const int32_t *level = choose_levels(
        look, &old, keep_order ? cp_identity(arena, old.levels) : usual, &groups->levels);

    int32_t *code = CP_NEW(arena, int32_t, old.levels), *place = CP_NEW(arena, int32_t, old.levels);
    groups->name = CP_NEW(arena, const char *, old.levels);
    groups->size = CP_NEW(arena, int64_t, old.levels);
    for (int32_t g = 0; g < old.levels; g++) {
        code[level[g]] = g < groups->levels ? g : -1;
        place[g] = usual[level[g]];
        groups->name[g] = old.name[level[g]];
        groups->size[g] = old.size[level[g]];
    }
    for (int64_t i = 0; i < old.count; i++)
        groups->code[i] = old.code[i] < 0 ? -1 : code[old.code[i]];
    if (groups->levels < old.levels)
        variable->rest = "other";
    variable->palette = colour_groups(look, groups, place);
    return CP_OK;
}

cp_status cp_arrange_groups(cp_look *look, const char *column, cp_variable *variable)
{
    return arrange(look, column, false, variable);
}

cp_status cp_colour_groups(cp_look *look, const char *column, cp_variable *variable)
{
    return arrange(look, column, true, variable);
}

/* Percentiles leave out zeros, which would otherwise be most of a gene's values. */
static double resolve_limit(cp_arena *arena, limit wanted, const float *values, int64_t count,
                            double usual)
{
    if (!wanted.percentile)
        return isnan(wanted.value) ? usual : wanted.value;
    double *others = CP_RAW(arena, double, count);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i]) && values[i] != 0)
            others[kept++] = values[i];
    const double found = kept ? cp_quantile(others, kept, wanted.value / 100) : usual;
    cp_release(others);
    return found;
}

cp_colour_scale cp_choose_scale(cp_look *look, const float *values, int64_t count,
                                cp_colour_scale usual)
{
    look->scaled = true;
    cp_span span = {resolve_limit(look->arena, look->limit[0], values, count, usual.span.low),
                    resolve_limit(look->arena, look->limit[1], values, count, usual.span.high)};
    if (span.low >= span.high && isnan(look->limit[1].value))
        span.high = span.low + fmax(1, fabs(span.low));
    else if (span.low >= span.high)
        span.low = span.high - fmax(1, fabs(span.high));
    return (cp_colour_scale){look->ramp               ? look->ramp
                             : look->listed.count > 1 ? &look->listed
                                                      : usual.ramp,
                             span};
}

static cp_status check_names(const cp_look *look, const char *option, const cp_words *names)
{
    const cp_words *seen = cp_index_names(look->seen);
    for (int64_t i = 0; i < names->count; i++)
        if (cp_index_find(look->seen, names->item[i]) < 0)
            return cp_fail("--%s names \"%s\", but the groups in this figure are: %s", option,
                           names->item[i],
                           seen->count ? cp_words_summary(look->arena, seen, 20) : "none");
    return CP_OK;
}

cp_status cp_check_look(const cp_look *look)
{
    const cp_words order = split_names(look->arena, &look->options.order, look->seen),
                   only = split_names(look->arena, &look->options.only, look->seen);
    CP_TRY(check_names(look, "order", &order));
    CP_TRY(check_names(look, "only", &only));
    CP_TRY(check_names(look, "palette", &look->painted));
    if (look->options.limits && !look->scaled)
        return cp_fail("--limits sets the ends of a colour bar, and this figure has none");
    return CP_OK;
}
