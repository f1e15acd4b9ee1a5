#include "draw/render.h"

#include "draw/raster.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib.h>
#include <math.h>
#include <string.h>

enum { MARGIN = 6, POINTS_PER_INCH = 72, LEAST_DPI = 36 };
/* Cairo's limit on a side, and ours on memory. */
enum { LONGEST_SIDE = 32000, MOST_PIXELS = 100000000 };

static void set_colour(cairo_t *cairo, cp_colour colour)
{
    cairo_set_source_rgba(cairo, cp_channel(colour, 0), cp_channel(colour, 1),
                          cp_channel(colour, 2), cp_channel(colour, 3));
}

static void paint_outline(cairo_t *cairo, cp_paint paint)
{
    if (paint.fill) {
        cairo_close_path(cairo);
        set_colour(cairo, paint.fill);
        cairo_fill_preserve(cairo);
    }
    if (paint.line) {
        set_colour(cairo, paint.line);
        cairo_set_line_width(cairo, paint.width);
        cairo_set_dash(cairo, (double[]){3, 2}, paint.dashed ? 2 : 0, 0);
        cairo_stroke_preserve(cairo);
    }
    cairo_new_path(cairo);
}

/* Where the baseline is `share` of the way along, from the top left corner of the text's box. */
static cp_point on_baseline(const cp_draw_mark *mark, double share)
{
    const double drop = mark->text.style.face.size * CP_BASELINE;
    if (mark->text.style.turned)
        return (cp_point){drop, (mark->box.bottom - mark->box.top) * (1 - share)};
    return (cp_point){(mark->box.right - mark->box.left) * share, drop};
}

static void paint_text(cairo_t *cairo, cp_font *font, const cp_draw_mark *mark)
{
    const cp_point start = on_baseline(mark, 0);
    cairo_move_to(cairo, start.x, start.y);
    if (mark->text.style.turned)
        cairo_rotate(cairo, -M_PI / 2);
    set_colour(cairo, mark->paint.fill);
    cp_font_show(font, mark->text.style.face, mark->text.line, cairo);
    cairo_new_path(cairo);
}

static void paint_pixels(cairo_t *cairo, const cp_draw_mark *mark, double scale)
{
    const double width = mark->box.right - mark->box.left,
                 height = mark->box.bottom - mark->box.top;
    cp_raster raster = {NULL, (int)ceil(width * scale), (int)ceil(height * scale)};
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, raster.width, raster.height);
    raster.pixel = (void *)cairo_image_surface_get_data(surface);
    if (raster.pixel && mark->kind == CP_CLOUD_MARK)
        cp_raster_cloud(&raster, &mark->cloud, mark->cloud.radius * scale);
    else if (raster.pixel)
        cp_raster_tiles(&raster, &mark->tiles);
    cairo_surface_mark_dirty(surface);
    cairo_scale(cairo, width / raster.width, height / raster.height);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo);
    cairo_surface_destroy(surface);
}

static void paint_mark(cairo_t *cairo, cp_font *font, const cp_draw_mark *mark, double scale)
{
    const double radius = (mark->box.right - mark->box.left) / 2;
    cairo_save(cairo);
    cairo_translate(cairo, mark->box.left, mark->box.top);
    switch (mark->kind) {
    case CP_PATH_MARK:
        for (int64_t i = 0; i < mark->path.count; i++)
            cairo_line_to(cairo, mark->path.point[i].x, mark->path.point[i].y);
        paint_outline(cairo, mark->paint);
        break;
    case CP_DISC_MARK:
        cairo_arc(cairo, radius, radius, radius, 0, 2 * M_PI);
        paint_outline(cairo, mark->paint);
        break;
    case CP_TEXT_MARK:
        paint_text(cairo, font, mark);
        break;
    case CP_CLOUD_MARK:
    case CP_TILES_MARK:
        paint_pixels(cairo, mark, scale);
        break;
    }
    cairo_restore(cairo);
}

/* Cairo would turn letters into outlines, which nobody can search or edit. So it leaves them out,
 * and they go in before its closing tag. Each line is anchored at the point by which it was
 * placed, so it stays aligned under a viewer's other font. */
static void add_svg_text(GString *svg, const cp_canvas *canvas)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    g_string_truncate(svg, (gsize)(g_strrstr(svg->str, "</svg>") - svg->str));
    char *group = g_markup_printf_escaped(
        "<g font-family=\"%s, Arial, sans-serif\" fill=\"#%06x\" xml:space=\"preserve\" "
        "text-rendering=\"geometricPrecision\">\n",
        cp_font_family(canvas->font), CP_INK & 0xffffff);
    g_string_append(svg, group);
    g_free(group);
    for (int64_t i = 0; i < canvas->marks; i++) {
        const cp_draw_mark *mark = &canvas->mark[i];
        if (mark->kind != CP_TEXT_MARK)
            continue;
        const cp_lettering *style = &mark->text.style;
        const int anchor = (int)lround(2 * (style->turned ? 1 - style->down : style->across));
        const cp_point at = on_baseline(mark, anchor / 2.0);
        char *element = g_markup_printf_escaped(
            "<text transform=\"translate(%.2f %.2f)%s\" font-size=\"%g\" font-weight=\"%s\" "
            "text-anchor=\"%s\">%s</text>\n",
            mark->box.left + at.x + MARGIN - canvas->box.left,
            mark->box.top + at.y + MARGIN - canvas->box.top, style->turned ? " rotate(-90)" : "",
            style->face.size, style->face.bold ? "bold" : "normal", anchors[anchor],
            mark->text.line);
        g_string_append(svg, element);
        g_free(element);
    }
    g_string_append(svg, "</g>\n</svg>\n");
}

static cairo_status_t collect(void *file, const unsigned char *bytes, unsigned int size)
{
    g_string_append_len(file, (const char *)bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *open_surface(cp_image_format format, const cp_image *image, GString *file)
{
    if (format == CP_SVG)
        return cairo_svg_surface_create_for_stream(collect, file, image->width, image->height);
    if (format == CP_PDF) {
        cairo_surface_t *pdf =
            cairo_pdf_surface_create_for_stream(collect, file, image->width, image->height);
        cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATE_DATE, "");
        return pdf;
    }
    const double scale = (double)image->dpi / POINTS_PER_INCH;
    cairo_surface_t *png = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)ceil(image->width * scale), (int)ceil(image->height * scale));
    cairo_surface_set_device_scale(png, scale, scale);
    return png;
}

static cairo_status_t write_file(const cp_canvas *canvas, cp_image_format format,
                                 const cp_image *image, GString *file)
{
    cairo_surface_t *surface = open_surface(format, image, g_string_truncate(file, 0));
    cairo_t *cairo = cairo_create(surface);
    set_colour(cairo, CP_WHITE);
    cairo_paint(cairo);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_translate(cairo, MARGIN - canvas->box.left, MARGIN - canvas->box.top);
    for (int64_t i = 0; i < canvas->marks; i++)
        if (format != CP_SVG || canvas->mark[i].kind != CP_TEXT_MARK)
            paint_mark(cairo, canvas->font, &canvas->mark[i], (double)image->dpi / POINTS_PER_INCH);
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);

    if (!status && format == CP_PNG)
        status = cairo_surface_write_to_png_stream(surface, collect, file);
    cairo_surface_finish(surface);
    if (!status)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (!status && format == CP_SVG)
        add_svg_text(file, canvas);
    return status;
}

static bool has_pixels(const cp_canvas *canvas, cp_image_format format)
{
    for (int64_t i = 0; i < canvas->marks; i++)
        if (canvas->mark[i].kind == CP_CLOUD_MARK || canvas->mark[i].kind == CP_TILES_MARK)
            return true;
    return format == CP_PNG;
}

cp_status cp_render(cp_arena *arena, const cp_canvas *canvas, const cp_render_options *options,
                    cp_image *out)
{
    *out = (cp_image){.width = ceil(canvas->box.right - canvas->box.left) + 2 * MARGIN,
                      .height = ceil(canvas->box.bottom - canvas->box.top) + 2 * MARGIN};
    const double greatest_scale = fmin(LONGEST_SIDE / fmax(out->width, out->height),
                                       sqrt(MOST_PIXELS / (out->width * out->height)));
    out->dpi = (int)fmin(options->dpi, greatest_scale * POINTS_PER_INCH);
    if (out->dpi < CP_MIN(options->dpi, LEAST_DPI))
        return cp_fail("the figure would be %.0f by %.0f inches: draw fewer things in it",
                       out->width / POINTS_PER_INCH, out->height / POINTS_PER_INCH);

    const bool shrinks = options->megabytes > 0 && has_pixels(canvas, options->format);
    GString *file = g_string_new("");
    cairo_status_t status;
    while (!(status = write_file(canvas, options->format, out, file))) {
        const double excess = shrinks ? (double)file->len / (options->megabytes * 1e6) : 0;
        if (excess < 1 || out->dpi <= LEAST_DPI)
            break;
        out->dpi = (int)fmax(LEAST_DPI, 0.85 * out->dpi / sqrt(excess));
    }
    out->size = (int64_t)file->len;
    out->bytes = g_string_free(file, FALSE);
    cp_arena_defer(arena, g_free, out->bytes);
    return status ? cp_fail("cannot draw the figure: %s", cairo_status_to_string(status)) : CP_OK;
}
