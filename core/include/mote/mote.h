/* Mote's C API, for C and for any language that can call it.
 *
 * Errors: a call that fails returns NULL or a status other than MOTE_OK, and mote_last_error() then says why. No
 * exception leaves the library, and nothing is printed.
 *
 * Ownership: the caller owns each handle that a call returns, and frees it with the matching destroy function. Handles
 * may be destroyed in any order, and destroying NULL does nothing. Text is UTF-8, and is copied. A pointer argument
 * must not be NULL, and is not kept after the call, unless the function's comment says otherwise.
 *
 * Threads: use each handle from one thread at a time. Different handles may be used from different threads.
 *
 * Units: seconds, degrees and your own unit of length ("units"). Axes are right-handed with Y up. An int that is a
 * flag is true when it is not 0.
 *
 * The library mote::core has everything above the OpenGL section.
 */
#ifndef MOTE_MOTE_H
#define MOTE_MOTE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming) */
/* Opaque handles: an effect's description, a running effect, and an OpenGL context with Mote's programs. */
typedef struct mote_effect mote_effect;
typedef struct mote_system mote_system;
typedef struct mote_context mote_context;

/* MOTE_FAILED means that a device, memory or a file failed. MOTE_BAD_INPUT means that an argument, an effect or a
 * file that it names is not valid, and that nothing has changed. */
typedef enum mote_status { MOTE_OK, MOTE_FAILED, MOTE_BAD_INPUT } mote_status;

/* Returns the library's version, as a static string. */
const char* mote_version(void);
/* Returns the message of this thread's last failure, or "" if there has been none. The library owns the string, and
 * overwrites it at the thread's next failure. A successful call does not clear it. */
const char* mote_last_error(void);
/* Sets the process-wide callback that is told why a slower path was taken or births were dropped. NULL removes it.
 * The callback hears one message at a time, on any thread that is in a call to Mote, or on a worker. It may call Mote,
 * but not on a system that is in use; messages that its own calls cause are dropped. `message` is valid only during
 * the callback. `user` is passed through, and must stay valid until the callback is replaced. */
void mote_set_log(void (*log)(const char* message, void* user), void* user);

/* Supplies a file that an effect names: it sets `*size` and returns the bytes, or returns NULL if there is no such
 * file. The host keeps ownership of the bytes, which must stay valid until the callback's next call or until the
 * Mote call that needed them returns. The callback may run in any call that takes the effect or edits a system made
 * from it, on that call's thread. It may call Mote, but not to change or destroy the system that is being edited. */
typedef const void* (*mote_read_file)(const char* name, size_t* size, void* user);

/* Reads an effect file. The files that the effect names are relative to its folder. */
mote_effect* mote_effect_load(const char* path);
/* Creates one of the built-in effects, such as "fountain". */
mote_effect* mote_effect_preset(const char* name);
/* Parses an effect from TOML text. If `read` is NULL, the files that the effect names are relative to the working
 * directory. Otherwise `read` and `user` must stay valid for as long as the effect or any system made from it. */
mote_effect* mote_effect_parse(const char* text, mote_read_file read, void* user);
/* Scales every emitter so that about `particles` (1 to 1e9) are alive, keeping the picture as bright as it was. */
mote_status mote_effect_scale(mote_effect* effect, int64_t particles);
/* Sets the seed of the effect's random numbers and noise. Existing systems are not affected. */
mote_status mote_effect_set_seed(mote_effect* effect, uint32_t seed);
void mote_effect_destroy(mote_effect* effect);

/* Creates a system that runs on at most `threads` CPU threads; 0 means every core. The effect is copied. */
mote_system* mote_system_create_cpu(const mote_effect* effect, int threads);
void mote_system_destroy(mote_system* system);

/* Runs the whole steps that are due in `seconds` (0 to 1e9), and keeps the remainder for drawing. One call simulates
 * at most a quarter of a second, or one step if that is longer. */
mote_status mote_advance(mote_system* system, double seconds);
/* Advances `count` distinct systems together, so that small ones share the cores and GL's state is saved only once. */
mote_status mote_advance_all(mote_system* const* systems, size_t count, double seconds);
/* Goes to the step nearest to `seconds` (0 to 1e9), restarting the effect if that step is in the past. */
mote_status mote_seek(mote_system* system, double seconds);
/* Replaces a running system's effect with a copy of `effect`. Emitters are matched by name, or by index if they have
 * none, and keep their particles. A new seed, step rate or prewarm restarts the system. */
mote_status mote_set_effect(mote_system* system, const mote_effect* effect);
/* Sets one of the effect's parameters. `count` is the number of values: 1 or 3, as the parameter was declared. */
mote_status mote_set_parameter(mote_system* system, const char* name, const double* values, int count);
/* Sets `pointer` and `pointer_down` for expressions. `position` is where the pointer is at the end of the next
 * advance, in the system's axes. */
mote_status mote_set_pointer(mote_system* system, const double position[3], int down);
/* Sets where the system is in the world at the end of the next advance. `rotation` is a quaternion (x, y, z, w) that
 * is not zero, or NULL for no rotation. Births are spread along the move unless `teleport` is set. */
mote_status mote_set_transform(mote_system* system, const double position[3], const double rotation[4], int teleport);
/* Replaces the samples of the named height field with a copy of `heights`, which holds columns x rows values, at
 * least 2 x 2, in rows from -Z to +Z. */
mote_status mote_set_heights(mote_system* system, const char* collider, int columns, int rows, const float* heights);

/* Particles that the host fires. The position and rotation take the place of the system's transform. */
typedef struct mote_burst {
    int64_t count;      /* The number of particles; 0 to 1e9. */
    double position[3]; /* In world space. */
    double rotation[4]; /* A quaternion (x, y, z, w); not zero. */
    double velocity[3]; /* Added to the launch velocity, in world space, in units/s. */
    double scale;       /* Multiplies the shape, the launch velocity and the size; above 0, up to 1e6. */
    double tint[3];     /* Linear RGB that multiplies the colour; 0 or more. */
} mote_burst;

/* Returns a burst of one particle at the origin, with no rotation, scaling or tint. Start from this, not from zeros. */
mote_burst mote_default_burst(void);
/* Fires a burst from the named emitter, which must have neither a `count` nor a `parent`. The particles exist from
 * the next draw or read. */
mote_status mote_emit(mote_system* system, const char* emitter, const mote_burst* burst);

/* Pushes, dyes or heats the fluid in the next step, within `radius` (above 0) of `position` in the system's axes. At
 * the centre, the fluid moves the fraction `strength` (0 to 1) of the way to each target. `velocity`, `density` and
 * `temperature` may each be NULL, which leaves that quantity alone. */
mote_status mote_stir(mote_system* system, const double position[3], double radius, double strength,
                      const double velocity[3], const double* density, const double* temperature);

/* The caller's arrays for mote_read_fluid() to fill, in the axes of the fluid's box, with x varying fastest. Any
 * array may be NULL, so call once with all of them NULL to learn `cells`. An array holds one float per cell unless
 * its comment says otherwise. */
typedef struct mote_fluid {
    /* Output: the number of cells along X, Y and Z. A 2D fluid has 1 along Z. */
    int cells[3];
    /* Output: the length of a cell's edge, in units. */
    double cell_size;
    /* The velocity's components in units/s, on the cells' faces: each array has one more sample along its own axis.
     * In 2D the third is not written. */
    float* velocity[3];
    float* density;
    float* temperature;
    /* Kinematic pressure, in (units/s)^2. */
    float* pressure;
    /* The surface's height, in units. It is written only if the fluid has a surface. */
    float* height;
    /* The surface's normals, three floats per cell. They are written only if the fluid has a surface. */
    float* normal;
} mote_fluid;

/* Copies the fluid's state into `fluid`. Returns MOTE_BAD_INPUT if the effect has no fluid. */
mote_status mote_read_fluid(mote_system* system, mote_fluid* fluid);

/* A summary of a system, found without reading any particle. */
typedef struct mote_state {
    /* Seconds since time 0. */
    double time;
    /* The corners of a world-space box around everything that can be drawn. The box is infinite if it cannot be
     * known, and `low` is above `high` if nothing is alive. */
    double low[3];
    double high[3];
    /* The slots that are stepped and drawn, which are at least as many as the live particles. */
    int64_t slots;
    /* The births that have been dropped because a ring was full. */
    uint64_t dropped;
    /* The number of emitters in the effect. */
    int emitters;
    /* 1 if nothing can be alive and no more births are scheduled; otherwise 0. */
    int finished;
} mote_state;

mote_status mote_get_state(mote_system* system, mote_state* state);

/* A copy of one live particle, in world space. */
typedef struct mote_particle {
    uint64_t id;       /* Identifies the particle within its emitter. */
    uint32_t emitter;  /* The emitter's index in the effect. */
    float position[3]; /* In units. */
    float velocity[3]; /* In units/s. In local space it excludes the emitter's velocity. */
    float age;         /* Seconds since birth. */
    float lifetime;    /* In seconds, or infinity. */
    float color[4];    /* Linear RGB multiplied by the intensity, then straight alpha. */
    float size;        /* The diameter, in units. */
    float angle;       /* The sprite's angle, in degrees. */
} mote_particle;

/* Copies up to `capacity` live particles from any backend, ordered by emitter and id. Sets `*alive` to the number
 * alive, which may exceed `capacity`. If `capacity` is 0, the call only counts, and `particles` may be NULL. */
mote_status mote_read(mote_system* system, mote_particle* particles, size_t capacity, size_t* alive);

/* A run of slots that may be alive. An emitter has two, because its ring may wrap; either may have a count of 0. */
typedef struct mote_range {
    uint32_t first;
    uint32_t count;
} mote_range;

/* One emitter's arrays in a CPU system, indexed by slot. The system owns them, and they are valid until it is next
 * used. */
typedef struct mote_arrays {
    const float* position[3]; /* The x, y and z arrays at the last step; see mote_get_origins(). */
    const float* velocity[3]; /* The x, y and z arrays, in units/s. */
    const uint32_t* tag;      /* A slot holds a live particle while its tag is odd. */
    mote_range ranges[2];
} mote_arrays;

/* Fills one entry for each of the first `count` emitters, without copying particles. The system must run on the CPU,
 * and `count` must not exceed its number of emitters. */
mote_status mote_get_arrays(mote_system* system, mote_arrays* arrays, size_t count);
/* Writes x, y and z for each of the first `count` emitters: the point in the world from which the positions in its
 * arrays, GL buffers and CUDA pointers count. It is zero within 1024 units of the world's origin, and can change in any
 * step. `count` must not exceed the number of emitters. */
mote_status mote_get_origins(mote_system* system, double* origins, size_t count);

/* ---- OpenGL: everything below needs mote::mote. The GL context must be current in every call on anything that was
 * created or drawn with it, including destruction. Mote restores the context's state before it returns. ---- */

/* Creates a handle to the OpenGL 3.3 context that is current on this thread. The host still owns the GL context.
 * Systems that are created with the same handle share its compiled programs. */
mote_context* mote_context_current(void);
void mote_context_destroy(mote_context* context);

/* MOTE_AUTO chooses CUDA from 200,000 particles if CUDA works, otherwise GL if the context is on a GPU that is not a
 * Mac's, and otherwise the CPU. Naming a backend that cannot run is a failure. */
typedef enum mote_backend { MOTE_AUTO, MOTE_CUDA, MOTE_GL, MOTE_CPU } mote_backend;

/* How a system runs. A zeroed struct gives the defaults. */
typedef struct mote_options {
    mote_backend backend;
    /* The most threads that the CPU backend uses; 0 means every core. */
    int threads;
    /* The host's cudaStream_t, which must belong to the current device and outlive the system; or NULL for Mote's
     * own. */
    void* cuda_stream;
} mote_options;

/* Creates a system on any backend. The effect is copied. `options` may be NULL, and so may `context` except for
 * MOTE_GL. */
mote_system* mote_system_create(const mote_effect* effect, mote_context* context, const mote_options* options);

/* The host's view and resources for one mote_draw(), which keeps no pointer to them. Every field but the two
 * matrices may be zero. */
typedef struct mote_scene {
    /* The view matrix: sixteen floats in column-major order. */
    const float* view;
    /* The projection matrix, in the same layout. */
    const float* projection;
    /* Draws without testing against the framebuffer's depth. */
    int no_depth_test;
    /* A 2D texture with a copy of the scene's depth, the size of the framebuffer, for sprites to fade into. */
    unsigned depth_texture;
    /* The 2D textures that effects name as "host:0" to "host:3", with straight alpha and the top row first. */
    unsigned textures[4];
    /* GLSL 3.30, without a #version line, that defines `vec4 mote_shade(vec4 color, vec3 position)`. The function
     * takes and returns premultiplied colour, at a position in the world. Other names that begin "mote_" are
     * reserved. */
    const char* shading_glsl;
    /* If there is a `shading_glsl`, this is called during mote_draw() for each program that is about to draw, with
     * that program in use. It may set uniforms and nothing else. */
    void (*set_uniforms)(unsigned program, void* user);
    /* Passed to `set_uniforms`. */
    void* user;
} mote_scene;

/* Draws `count` systems into the bound framebuffer and viewport, with no tone mapping or post-processing. */
mote_status mote_draw(mote_context* context, mote_system* const* systems, size_t count, const mote_scene* scene);

/* Where one emitter's particles lie in GL buffers, for a host that draws them itself. Mote owns the buffers, and
 * this description is valid until the system is next used. */
typedef struct mote_buffers {
    /* Each stream's buffer, or 0 if the emitter lacks the stream. A slot's entry is three floats and a 32-bit word:
     * 0: position and birth tick; 1: velocity and a tag that is odd while the particle is alive;
     * 2: the particle's own colour and size; 3: its position at birth and own lifetime. */
    unsigned stream_buffers[4];
    /* The byte offset of slot 0 in each buffer. */
    size_t stream_offsets[4];
    /* For mote_vertex_glsl(), bind `block_bytes` from `block_offset` in this buffer to the uniform block
     * `mote_EmitterBlock`. */
    unsigned block_buffer;
    size_t block_offset;
    size_t block_bytes;
    mote_range ranges[2];
} mote_buffers;

/* Fills one entry for each of the first `count` emitters. `count` must not exceed the number of emitters. */
mote_status mote_get_buffers(mote_context* context, mote_system* system, mote_buffers* buffers, size_t count);
/* Returns GLSL 3.30 to put after a vertex shader's #version line, as a static string. It reads stream i from the
 * uvec4 attribute at location i, and defines `mote_Vertex mote_vertex(int slot)`, whose result has the members
 * alive, position, velocity, color, size, angle, age and life. */
const char* mote_vertex_glsl(void);

/* How an effect is baked. A zero in any field gives that field's default. */
typedef struct mote_bake_options {
    int frames;             /* The number of frames; default 64. */
    int width;              /* One cell's width in pixels, including its gutter; default 256. */
    int height;             /* One cell's height, likewise. */
    int columns;            /* The atlas's columns; the default is the squarest grid. */
    int gutter;             /* Clear pixels on each side; default 2 (0 in a tile or sequence). Negative is none. */
    int supersample;        /* Takes N x N samples per pixel; default 2. */
    double fps;             /* Frames per second; default 30. */
    double start;           /* The first frame's time in seconds; default 0, or when a blended loop is steady. */
    double motion_blur;     /* The fraction of a frame for which the shutter is open. */
    double normal_strength; /* Multiplies the slopes in the normal map; default 1. */
    int sequence;           /* Writes numbered files instead of an atlas. */
    int premultiplied;      /* Writes a PNG with premultiplied alpha instead of straight alpha. */
    int own_camera;         /* Keeps the effect's camera instead of framing the particles. */
    int loop;               /* Makes the last frame lead into the first. */
    int tile;               /* Bakes exactly the box of a 2D fluid with periodic sides. */
    int normals;            /* Also writes a normal map. */
    int flip_green;         /* Makes the normal map's green point down instead of up. */
    int motion;             /* Also writes a map of motion vectors. */
    mote_options system;    /* How the effect is simulated. */
} mote_bake_options;

/* Writes a flipbook to a .png or .exr `path`, with any maps and a .json file beside it. `options` may be NULL, and
 * so may `context` if the effect can be drawn without OpenGL. */
mote_status mote_bake(const mote_effect* effect, const mote_bake_options* options, const char* path,
                      mote_context* context);

/* Where one emitter's particles lie in CUDA device memory. The system owns the memory, and the pointers are valid
 * until it is next used. Order your reads on the `cuda_stream` that the system was created with. */
typedef struct mote_pointers {
    const void* streams[4]; /* Laid out as in mote_buffers; NULL if the emitter lacks the stream. */
    mote_range ranges[2];
} mote_pointers;

/* Fills one entry for each of the first `count` emitters. The system must run on CUDA, and `count` must not exceed
 * its number of emitters. */
mote_status mote_get_cuda_pointers(mote_system* system, mote_pointers* pointers, size_t count);
/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif
#endif
