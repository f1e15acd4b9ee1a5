#include "formats/regions.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/order.h"
#include "text/layout.h"
#include "text/records.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_preamble(const char *line)
{
    return !*line || *line == '#' || !strncmp(line, "track ", 6) || !strncmp(line, "browser ", 8);
}

static cp_status skip_preamble(cp_lines *lines)
{
    for (;;) {
        const char *ahead;
        char *line;
        CP_TRY(cp_lines_peek(lines, &ahead));
        if (!ahead || !is_preamble(ahead))
            return CP_OK;
        CP_TRY(cp_lines_next(lines, &line));
    }
}

bool cp_parse_position(const char *text, int64_t *out)
{
    double value;
    if (!cp_parse_number(text, &value) || value < 0 || value > CP_MAX_POSITION ||
        value != floor(value))
        return false;
    *out = (int64_t)value;
    return true;
}

static bool names_columns(const cp_words *fields)
{
    return fields->count >= CP_BED_PEAKS && isalpha((unsigned char)*fields->item[1]) &&
           isalpha((unsigned char)*fields->item[2]);
}

static cp_status read_region(cp_arena *arena, const cp_lines *lines, const cp_words *fields,
                             cp_bed_kind kind, cp_region *out)
{
    const int64_t line = cp_lines_number(lines);
    const char *const *field = fields->item;
    if (fields->count < kind)
        return cp_fail_at(lines, line, "needs the columns chromosome, start%s",
                          kind == CP_BED_GENES ? ", end, name, score and strand" : " and end");
    *out = (cp_region){.chromosome = cp_format(arena, "%s", field[0])};
    if (!cp_parse_position(field[1], &out->first) || !cp_parse_position(field[2], &out->last) ||
        out->first >= out->last)
        return cp_fail_at(lines, line, "\"%s\" and \"%s\" are not a start and a later end",
                          field[1], field[2]);
    out->first++;
    if (kind == CP_BED_PEAKS)
        return CP_OK;
    if (!*field[3] || !strcmp(field[3], "."))
        return cp_fail_at(lines, line, "the gene has no name");
    out->name = cp_format(arena, "%s", field[3]);
    out->reverse = !strcmp(field[5], "-");
    if (!out->reverse && strcmp(field[5], "+") != 0)
        return cp_fail_at(lines, line, "the strand is \"%s\", but must be + or -", field[5]);
    return CP_OK;
}

cp_status cp_read_bed(cp_arena *arena, const char *path, cp_bed_kind kind, cp_regions *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_lines *lines;
    char separator;
    CP_TRY(cp_lines_open(scratch, path, &lines));
    CP_TRY(skip_preamble(lines));
    CP_TRY(cp_find_header(scratch, lines, &separator));
    cp_splitter *splitter = cp_splitter_new(scratch, separator);

    *out = (cp_regions){0};
    for (bool top = true;; top = false) {
        cp_words fields;
        CP_TRY(skip_preamble(lines));
        CP_TRY(cp_next_record(lines, splitter, &fields));
        if (fields.count == 0)
            break;
        if (top && names_columns(&fields))
            continue;
        if (out->count == CP_MAX_FEATURES)
            return cp_fail("%s: has more than %d regions", path, CP_MAX_FEATURES);
        out->item = cp_reserve(arena, out->item, &out->capacity, out->count + 1, sizeof(cp_region));
        CP_TRY(read_region(arena, lines, &fields, kind, &out->item[out->count++]));
    }
    cp_arena_free(scratch);
    return out->count > 0 ? CP_OK : cp_fail("%s: has no regions", path);
}

/* Cuts a separator and a number off the end of `text`. */
static bool take_position(char *text, int64_t *out)
{
    char *digits = text + strlen(text);
    while (digits > text && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits - text < 2 || !strchr(":-_", digits[-1]))
        return false;
    digits[-1] = 0;
    return cp_parse_position(digits, out);
}

bool cp_parse_region(cp_arena *arena, const char *name, bool zero_based, cp_region *out)
{
    char *text = cp_format(arena, "%s", name);
    *out = (cp_region){.chromosome = text};
    if (!take_position(text, &out->last) || !take_position(text, &out->first))
        return false;
    out->first = CP_MAX(1, out->first + zero_based);
    return out->first <= out->last;
}

static const char *chromosome_key(cp_arena *arena, const char *chromosome)
{
    char *key = cp_format(arena, "%s", chromosome + (strncasecmp(chromosome, "chr", 3) ? 0 : 3));
    for (char *letter = key; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    if (!strcmp(key, "MT"))
        key[1] = 0;
    return key;
}

cp_region_map cp_map_regions(cp_arena *arena, const cp_regions *regions, cp_anchor anchor)
{
    const int64_t count = regions->count;
    cp_arena *scratch = cp_arena_new(arena);
    double *position = CP_NEW(scratch, double, count);
    for (int64_t r = 0; r < count; r++) {
        const cp_region *region = &regions->item[r];
        position[r] = (double)(anchor == CP_BY_FIRST ? region->first : cp_region_centre(region));
    }
    const int32_t *order = cp_order(scratch, position, count);

    cp_region_map map = {cp_index_new(arena), {0}, CP_NEW(arena, double, count)};
    int32_t *chromosome = CP_NEW(scratch, int32_t, count);
    for (int64_t i = 0; i < count; i++) {
        const char *key = chromosome_key(scratch, regions->item[order[i]].chromosome);
        chromosome[i] = cp_index_add(map.chromosomes, key);
    }
    map.members =
        cp_group_members(arena, chromosome, count, (int32_t)cp_index_names(map.chromosomes)->count);
    for (int64_t i = 0; i < count; i++) {
        map.members.item[i] = order[map.members.item[i]];
        map.position[i] = position[map.members.item[i]];
    }
    cp_arena_free(scratch);
    return map;
}

cp_track cp_find_track(const cp_region_map *map, const char *chromosome)
{
    cp_arena *scratch = cp_arena_new(NULL);
    const int32_t found = cp_index_find(map->chromosomes, chromosome_key(scratch, chromosome));
    cp_arena_free(scratch);
    if (found < 0)
        return (cp_track){0};
    const int64_t *start = map->members.start + found;
    return (cp_track){start[1] - start[0], map->members.item + *start, map->position + *start};
}

cp_status cp_no_common_chromosome(const char *path, const char *theirs, const char *of_peaks)
{
    return cp_fail("%s has no chromosome in common with the peaks: it has names like \"%s\", and "
                   "they have names like \"%s\"",
                   path, theirs, of_peaks);
}
