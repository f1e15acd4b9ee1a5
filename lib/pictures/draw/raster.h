/* Clouds and tiles as pixels. */
#ifndef CP_DRAW_RASTER_H
#define CP_DRAW_RASTER_H

#include "draw/canvas.h"

typedef struct {
    cp_colour *pixel; /* by rows, from the top, with no padding */
    int width, height;
} cp_raster;

/* Each fills the whole raster. The radius is in pixels. */
void cp_raster_cloud(const cp_raster *raster, const cp_cloud *cloud, double radius);
void cp_raster_tiles(const cp_raster *raster, const cp_tiles *tiles);

#endif
