#include "formats/feature_names.h"

#include <stdio.h>
#include <string.h>

static bool is_peak(const char *name)
{
    int end = 0;
    (void)sscanf(name, "%*[^:]:%*[0-9]-%*[0-9]%n", &end);
    if (end == 0)
        (void)sscanf(name, "chr%*[^-_]%*[-_]%*[0-9]%*[-_]%*[0-9]%n", &end);
    return end > 0 && !name[end];
}

bool cp_are_peaks(const char *const *names, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!is_peak(names[i]))
            return false;
    return count > 0;
}

void cp_read_rhapsody_names(cp_arena *arena, cp_dataset *data)
{
    static const char *const kinds[][2] = {{"|pAbO", CP_ANTIBODIES},
                                           {"|stAbO", CP_HASHTAGS},
                                           {"|Reference_end", CP_GENES},
                                           {"|PolyA_1", CP_GENES},
                                           {"|PolyA_2", CP_GENES}};
    const char **name = NULL;
    for (int64_t f = 0; f < data->features; f++) {
        const char *id = data->id[f], *last = strrchr(id, '|');
        for (int k = 0; last && k < CP_LENGTH(kinds); k++) {
            if (strcasecmp(last, kinds[k][0]) != 0)
                continue;
            if (!name)
                name = data->name = CP_COPY(arena, const char *, data->name ? data->name : data->id,
                                            data->features);
            if (!data->type)
                data->type = cp_repeat_text(arena, CP_GENES, data->features);
            name[f] = cp_format(arena, "%.*s", (int)strcspn(name[f], "|"), name[f]);
            data->type[f] = kinds[k][1];
        }
    }
}

const char *cp_first_date(const char *const *names, int64_t count)
{
    static const char *const months[] = {"-Mar", "-Sep", "-Dec", "-Oct"};
    for (int64_t i = 0; i < count; i++) {
        const size_t digits = strspn(names[i], "0123456789");
        for (int m = 0; (digits == 1 || digits == 2) && m < CP_LENGTH(months); m++)
            if (strcasecmp(names[i] + digits, months[m]) == 0)
                return names[i];
    }
    return NULL;
}
