#include "program/quota.h"

#include "base/arena.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first two numbers of a file; 0 for each that is not there, as in "max 100000". */
static void read_numbers(const char *folder, const char *name, long number[2])
{
    char *path = cp_format(NULL, "%s/%s", folder, name), line[64] = "", *rest;
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        line[0] = 0;
    if (file)
        fclose(file);
    number[0] = strtol(line, &rest, 10);
    number[1] = strtol(rest, NULL, 10);
    cp_release(path);
}

static int quota_of(const char *folder, bool unified)
{
    long quota[2], period[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (quota[0] > 0 && !unified) {
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (int)CP_MIN((quota[0] - 1) / quota[1] + 1, INT_MAX)
                                        : INT_MAX;
}

static bool lists_cpu(char *controllers)
{
    while (controllers)
        if (!strcmp(strsep(&controllers, ","), "cpu"))
            return true;
    return false;
}

int cp_cpu_quota(const char *membership, const char *root)
{
    FILE *file = fopen(membership, "re");
    int least = INT_MAX;
    /* Each line is NUMBER:CONTROLLERS:PATH, with no controllers under version 2. */
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        char *path = line;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        const bool unified = path && !*controllers;
        if (!path || !(unified || lists_cpu(controllers)))
            continue;
        char *folder = cp_format(NULL, "%s%s%.*s/", root, unified ? "" : "/cpu",
                                 (int)strcspn(path, "\n"), path);
        for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
            *slash = 0;
            const int quota = quota_of(folder, unified);
            least = CP_MIN(least, quota);
        }
        cp_release(folder);
    }
    if (file)
        fclose(file);
    return least;
}
