#include "draw/raster.h"

#include <math.h>

/* A pixel is covered in proportion to how far its centre lies inside the dot's edge. Cairo's
 * exact coverage looks the same, and takes a hundred times as long. */
static void stamp(const cp_raster *raster, const cp_dot_mark *dot, float radius)
{
    const float x = dot->x * (float)raster->width - 0.5f, y = dot->y * (float)raster->height - 0.5f;
    const float outer = radius + 0.5f;
    const int left = CP_MAX((int)(x - outer + 1), 0), top = CP_MAX((int)(y - outer + 1), 0);
    const int right = CP_MIN((int)(x + outer), raster->width - 1);
    const int bottom = CP_MIN((int)(y + outer), raster->height - 1);
    for (int row = top; row <= bottom; row++)
        for (int col = left; col <= right; col++) {
            const float dx = (float)col - x, dy = (float)row - y;
            const float cover = outer - sqrtf(dx * dx + dy * dy);
            cp_colour *pixel = &raster->pixel[(int64_t)row * raster->width + col];
            if (cover > 0)
                *pixel = cover >= 1 ? dot->colour : cp_blend(*pixel, dot->colour, cover);
        }
}

void cp_raster_cloud(const cp_raster *raster, const cp_cloud *cloud, double radius)
{
    for (int64_t i = 0; i < (int64_t)raster->width * raster->height; i++)
        raster->pixel[i] = CP_WHITE;
    for (int64_t i = 0; i < cloud->count; i++)
        stamp(raster, &cloud->dot[i], (float)radius);
}

void cp_raster_tiles(const cp_raster *raster, const cp_tiles *tiles)
{
    for (int64_t row = 0; row < raster->height; row++) {
        const cp_colour *source = tiles->colour + row * tiles->rows / raster->height * tiles->cols;
        for (int64_t col = 0; col < raster->width; col++)
            raster->pixel[row * raster->width + col] = source[col * tiles->cols / raster->width];
    }
}
