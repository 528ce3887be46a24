/* Mote from C, and from any language that can call it.
 *
 * A call that fails returns NULL or a status other than MOTE_OK, and mote_last_error() then says why. No exception
 * leaves the library, and nothing is printed. Text is UTF-8, and is copied. Use each object from one thread at a time;
 * different objects may be used from different threads. Objects may be destroyed in any order, and NULL may be.
 *
 * The library mote::core has everything down to the line that says OpenGL.
 */
#ifndef MOTE_MOTE_H
#define MOTE_MOTE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming) */
typedef struct mote_effect mote_effect;
typedef struct mote_system mote_system;
typedef struct mote_context mote_context;

/* After MOTE_BAD_INPUT nothing has changed. MOTE_FAILED is a device, memory or a file. */
typedef enum mote_status { MOTE_OK, MOTE_FAILED, MOTE_BAD_INPUT } mote_status;

const char* mote_version(void);
/* Of this thread's last failure, until its next. */
const char* mote_last_error(void);
/* Hears why a slower path was taken, on the thread that took it. NULL stops that. */
void mote_set_log(void (*log)(const char* message, void* user), void* user);

/* Returns the bytes of a file that an effect names, valid until it is next called; or NULL. It may be called
 * whenever a system is made from the effect. */
typedef const void* (*mote_read_file)(const char* name, size_t* size, void* user);

mote_effect* mote_effect_load(const char* path);
mote_effect* mote_effect_preset(const char* name);
/* From TOML in memory. Without `read`, its files are relative to the working directory. */
mote_effect* mote_effect_parse(const char* text, mote_read_file read, void* user);
mote_status mote_effect_scale(mote_effect* effect, int64_t particles);
mote_status mote_effect_set_seed(mote_effect* effect, uint32_t seed);
void mote_effect_destroy(mote_effect* effect);

/* On the CPU, with at most this many threads; 0 is every core. */
mote_system* mote_system_create_cpu(const mote_effect* effect, int threads);
void mote_system_destroy(mote_system* system);

mote_status mote_advance(mote_system* system, double seconds);
/* Different systems, together: small ones share the cores, and GL's state is saved once. */
mote_status mote_advance_all(mote_system* const* systems, size_t count, double seconds);
mote_status mote_seek(mote_system* system, double seconds);
/* Edits it while it runs. */
mote_status mote_set_effect(mote_system* system, const mote_effect* effect);
/* `count` is 1 or 3, as the parameter was declared. */
mote_status mote_set_parameter(mote_system* system, const char* name, const double* values, int count);
mote_status mote_set_pointer(mote_system* system, const double position[3], int down);
/* `rotation` is a quaternion x, y, z, w, or NULL for none. A teleport leaves no births along the way. */
mote_status mote_set_transform(mote_system* system, const double position[3], const double rotation[4], int teleport);
mote_status mote_set_heights(mote_system* system, const char* collider, int columns, int rows, const float* heights);

typedef struct mote_burst {
    int64_t count;
    double position[3];
    double rotation[4];
    double velocity[3];
    double scale;
    double tint[3];
} mote_burst;

/* One particle at the origin, unturned, unscaled and untinted. */
mote_burst mote_default_burst(void);
mote_status mote_emit(mote_system* system, const char* emitter, const mote_burst* burst);

/* Within the radius, the fluid goes up to `strength` of the way to each value that is not NULL, in the next step. */
mote_status mote_stir(mote_system* system, const double position[3], double radius, double strength,
                      const double velocity[3], const double* density, const double* temperature);

/* Arrays for mote_read_fluid to fill, with x fastest; any may be NULL. <mote/fluid.hpp> gives their sizes. */
typedef struct mote_fluid {
    int cells[3]; /* these two are set by the call */
    double cell_size;
    float* velocity[3];
    float* density;
    float* temperature;
    float* pressure;
    float* height;
    float* normal; /* three for each cell */
} mote_fluid;

mote_status mote_read_fluid(mote_system* system, mote_fluid* fluid);

typedef struct mote_state {
    double time;
    double
        low[3]; /* a box around all that can be drawn; infinite if it cannot be known, inverted if nothing is alive */
    double high[3];
    int64_t slots; /* at least as many as the particles alive */
    uint64_t dropped;
    int emitters;
    int finished;
} mote_state;

mote_status mote_get_state(mote_system* system, mote_state* state);

typedef struct mote_particle {
    uint64_t id;
    uint32_t emitter;
    float position[3];
    float velocity[3];
    float age;
    float lifetime;
    float color[4]; /* linear, with intensity, and straight alpha */
    float size;
    float angle;
} mote_particle;

/* Copies up to `capacity` live particles from any backend, and gives how many are alive. */
mote_status mote_read(mote_system* system, mote_particle* particles, size_t capacity, size_t* alive);

/* Slots that may be alive. A ring that wraps has two ranges; a count may be 0. */
typedef struct mote_range {
    uint32_t first;
    uint32_t count;
} mote_range;

/* A CPU system's own arrays, indexed by slot, until it is next used. A particle is alive while its tag is odd. */
typedef struct mote_arrays {
    const float* position[3];
    const float* velocity[3];
    const uint32_t* tag;
    mote_range ranges[2];
} mote_arrays;

/* Fills one for each of the first `count` emitters, as do the calls like it below. */
mote_status mote_get_arrays(mote_system* system, mote_arrays* arrays, size_t count);

/* ---- OpenGL. <mote/scene.hpp> describes the fields. The context must be current in every call on anything that was
 * made or drawn with it, destruction included. Its state is left as it was found. ---- */

/* The OpenGL 3.3 context that is current on this thread. Systems made with one handle share its programs. */
mote_context* mote_context_current(void);
void mote_context_destroy(mote_context* context);

typedef enum mote_backend { MOTE_AUTO, MOTE_CUDA, MOTE_GL, MOTE_CPU } mote_backend;

/* All zero is the default. */
typedef struct mote_options {
    mote_backend backend;
    int threads;
    void* cuda_stream;
} mote_options;

/* `context` and `options` may be NULL. */
mote_system* mote_system_create(const mote_effect* effect, mote_context* context, const mote_options* options);

/* All but the matrices may be zero. */
typedef struct mote_scene {
    const float* view;
    const float* projection;
    int no_depth_test;
    unsigned depth_texture;
    unsigned textures[4];
    const char* shading_glsl;
    void (*set_uniforms)(unsigned program, void* user);
    void* user;
} mote_scene;

mote_status mote_draw(mote_context* context, mote_system* const* systems, size_t count, const mote_scene* scene);

typedef struct mote_buffers {
    unsigned stream_buffers[4];
    size_t stream_offsets[4];
    unsigned block_buffer;
    size_t block_offset;
    size_t block_bytes;
    mote_range ranges[2];
} mote_buffers;

mote_status mote_get_buffers(mote_context* context, mote_system* system, mote_buffers* buffers, size_t count);
const char* mote_vertex_glsl(void);

/* All zero is the default; <mote/bake.hpp> describes the fields. A negative gutter is none. */
typedef struct mote_bake_options {
    int frames, width, height, columns, gutter, supersample;
    double fps, start, motion_blur, normal_strength;
    int sequence, premultiplied, own_camera, loop, tile, normals, flip_green, motion;
    mote_options system;
} mote_bake_options;

/* Writes a flipbook. `options` may be NULL, and so may `context` if the effect can be drawn without one. */
mote_status mote_bake(const mote_effect* effect, const mote_bake_options* options, const char* path,
                      mote_context* context);

typedef struct mote_pointers {
    const void* streams[4];
    mote_range ranges[2];
} mote_pointers;

mote_status mote_get_cuda_pointers(mote_system* system, mote_pointers* pointers, size_t count);
/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif
#endif
