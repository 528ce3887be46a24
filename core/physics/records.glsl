// What the host tells the physics: plain structs of 32-bit words, laid out without padding.
// The host fills them in C++, and render/ derives their GLSL loaders from this text, so every field is
// written as `type name;` on a line of its own. Offsets named `_at` count words.

// An emitter's features. Code for a feature that a kernel variant or shader lacks is compiled out.
CONSTANT uint IS_COUNT = 1u << 0u;
CONSTANT uint IS_RING = 1u << 1u;
CONSTANT uint IS_CHILD = 1u << 2u;
CONSTANT uint IS_IMMORTAL = 1u << 3u;
CONSTANT uint IS_LOCAL = 1u << 4u;
CONSTANT uint IS_PLANAR = 1u << 5u;
CONSTANT uint HAS_STYLE = 1u << 6u;
CONSTANT uint HAS_ORIGIN = 1u << 7u;
CONSTANT uint HAS_SAMPLED_SHAPE = 1u << 8u;
CONSTANT uint HAS_RICH_FORCES = 1u << 9u;
CONSTANT uint HAS_VARYING_DRAG = 1u << 10u;
CONSTANT uint HAS_SPEED_LIMIT = 1u << 11u;
CONSTANT uint HAS_COLLIDERS = 1u << 12u;
CONSTANT uint HAS_SOLID_COLLIDERS = 1u << 13u;  // any but planes
CONSTANT uint HAS_EXPRESSIONS = 1u << 14u;
CONSTANT uint RECORDS_DEATHS = 1u << 15u;
CONSTANT uint RECORDS_HITS = 1u << 16u;
CONSTANT uint RECORDS_PATH = 1u << 17u;
CONSTANT uint FEELS_FLUID = 1u << 18u;
CONSTANT uint IS_TRACER = 1u << 19u;
CONSTANT uint TAKES_FLUID_COLOR = 1u << 20u;
CONSTANT uint RECORDS_EVENTS = RECORDS_DEATHS | RECORDS_HITS | RECORDS_PATH;
CONSTANT uint LEAN_FEATURES = IS_COUNT | IS_RING | IS_IMMORTAL | IS_PLANAR;
CONSTANT uint ALL_FEATURES = (1u << 21u) - 1u;

// A stream holds three floats and one word for each particle. core/src/device/attributes.hpp says what is in each.
CONSTANT int STREAM_POSITION = 0;
CONSTANT int STREAM_VELOCITY = 1;
CONSTANT int STREAM_STYLE = 2;
CONSTANT int STREAM_ORIGIN = 3;
CONSTANT int STREAM_DEATH = 4;
CONSTANT int STREAM_HIT = 7;
CONSTANT int STREAM_PATH = 10;
CONSTANT int STREAM_COUNT = 13;

CONSTANT int EMITTER_BLOCK = 0;
CONSTANT int FORCE_SET_BLOCK = 1;
CONSTANT int ASSET_SPACE = 0;  // meshes, images, fields: uploaded when they change
CONSTANT int TABLE_SPACE = 1;  // this pass's records

CONSTANT uint ENDLESS_TICKS = 1u << 31u;    // the lifetime of an immortal particle
CONSTANT uint OLDEST_TICKS = 1u << 30u;     // an immortal particle's age stops here
CONSTANT uint AGE_RESET_TICKS = 3u << 29u;  // its stored age is cut back to that on reaching this

struct Rotation {  // a unit quaternion
    vec3 axis;
    float w;
};

// The exact solution of dv/dt = a - k v over one step: v' = decay v + gain a, p' = p + drift_before v + drift_after v'.
struct StepWeights {
    float decay;
    float gain;
    float drift_before;
    float drift_after;
};

// Starts a scene block: the clock, and the forces and colliders that act on an emitter.
struct ForceSet {
    uint start;       // tick at which the pass begins
    uint ticks;       // its length; 0 for a pass that only gives birth
    uint time_shift;  // fractional bits in a BirthRecord's times
    float tick_seconds;
    float time;  // what expressions see at `start`
    vec3 acceleration;
    float drag;
    float speed_limit;
    StepWeights weights;
    int well_count;  // plain wells, which come first
    int force_count;
    int collider_count;
    int colliders_at;
    int fluid_at;
};
CONSTANT int FORCES_AT = 20;

CONSTANT int FORCE_WELL = 0;
CONSTANT int FORCE_CURL = 1;
CONSTANT int FORCE_UNIFORM = 2;
CONSTANT int FORCE_ATTRACTOR = 3;
CONSTANT int FORCE_VORTEX = 4;
CONSTANT int FORCE_FIELD = 5;
CONSTANT int FORCE_CUSTOM = 6;
CONSTANT int FORCE_FLUID = 7;

// Every force has this header, followed at FORCE_TERMS_AT by the terms of its type.
struct ForceRecord {
    int type;
    vec3 position;
    float falloff_end;
    float falloff_scale;  // 1 / (end - start); 0 without falloff
    float drag;
    float quadratic_drag;
};
CONSTANT int FORCE_TERMS_AT = 8;
CONSTANT int FORCE_WORDS = 28;

struct UniformTerms {
    vec3 acceleration;
};

struct WellTerms {
    float strength;
    float softening_squared;
};

struct AttractorTerms {
    float strength;
    float radius;
};

struct VortexTerms {
    vec3 axis;
    float strength;
    float radius;
    float pull;
};

struct CurlTerms {
    float strength;
    float frequency;
    vec3 offset;  // in skewed lattice cells, below 1
    uint cell;    // the whole cells of the offset, as they enter the lattice hash
};

struct GridRecord {  // samples in the asset space, x fastest
    uint samples_at;
    uint columns;
    uint rows;
    uint layers;
};

struct FieldTerms {
    float strength;
    Rotation rotation;
    vec3 origin;  // the grid coordinate of the force's position
    vec3 scale;   // samples per unit
    uint tile;
    GridRecord grid;
};

struct FluidTerms {
    float strength;
    uint advects;  // it sets the velocity, and does not pull on it
};

struct FluidRecord {
    vec3 corner;
    vec3 along_x;  // the box's axes, in cells per unit
    vec3 along_y;
    vec3 along_z;
    vec3 cells;
    uint row;    // nodes from one to the next
    uint layer;  // 0 in 2D
    uint wraps;  // a bit for each axis
    uint walls;  // a bit for each side
    float cell_area;
    float speed_scale;
};

struct ProgramRecord {
    int code_at;      // among the programs, which the plan keeps in the asset space; negative when there is no program
    int uniforms_at;  // in the block that holds this record
};

struct CustomTerms {
    float strength;
    Rotation rotation;
    ProgramRecord program;
};

CONSTANT int COLLIDER_PLANE = 0;
CONSTANT int COLLIDER_BALL = 1;
CONSTANT int COLLIDER_BOWL = 2;  // a sphere that keeps particles in
CONSTANT int COLLIDER_BOX = 3;
CONSTANT int COLLIDER_TERRAIN = 4;

struct ColliderRecord {
    int type;
    float restitution;  // negative kills
    float friction;
    float reach;    // the magnitude of its coordinates, which sets their rounding error
    float top;      // the highest point of a terrain
    vec3 position;  // at the end of the step
    vec3 velocity;
    vec3 extent;  // a plane's normal, a sphere's radius, a box's half size, or a terrain's size
    Rotation rotation;
    GridRecord grid;
};
CONSTANT int COLLIDER_WORDS = 24;

// Where the emitter is at fraction f of the step: from + f delta + 4 f (1 - f) bend, plus jump from jump_at on.
struct PathRecord {
    vec3 from;
    vec3 delta;
    vec3 bend;
    vec3 jump;
    float jump_at;
    uint rotated;
    Rotation rotation_from;
    Rotation rotation_to;
};

CONSTANT int SHAPE_POINT = 0;
CONSTANT int SHAPE_BOX = 1;
CONSTANT int SHAPE_SPHERE = 2;
CONSTANT int SHAPE_DISC = 3;
CONSTANT int SHAPE_LINE = 4;
CONSTANT int SHAPE_CONE = 5;
CONSTANT int SHAPE_MESH = 6;
CONSTANT int SHAPE_IMAGE = 7;

struct ShapeRecord {
    int type;
    uint surface;
    vec3 size;
    vec3 base;  // a line's start; a box's cumulative face areas; x is the hollow share of a disc or sphere
    uint rotated;
    Rotation rotation;
    uint thresholds_at;  // in the asset space: the first random word that picks each element
    uint elements_at;
    uint element_count;
};
CONSTANT uint TRIANGLE_WORDS = 9u;
CONSTANT uint PIXEL_WORDS = 5u;

CONSTANT int AIM_FIXED = 0;
CONSTANT int AIM_RADIAL = 1;
CONSTANT int AIM_HIT_NORMAL = 2;

struct LaunchRecord {
    vec3 velocity;  // at the start of the pass, as is the direction
    vec3 velocity_change;
    int aim;
    vec3 direction;
    vec3 direction_change;
    float cone;  // 1 - cos(spread)
    float speed;
    float speed_range;
    float inherit_velocity;
    uint inherit_color;
};

// A child emitter owns `slots_per_parent` consecutive slots for each slot of its parent.
struct LinkRecord {
    int stream;  // the parent's event
    uint slots_per_parent;
    uint burst;
    uint groups;  // lanes / burst: the events of one parent slot that can have live children
    // Along the path, time is counted in births, with 16 fractional bits.
    uint next_child_slot;
    uint next_serial;
    uint phase;
    uint span;
    uint span_shift;
    uint span_per_tick;  // shifted left by span_shift
};

struct CurveRecord {
    int keys_at;
    int key_count;
    uint random;
};

// The first key of a curve holds its starting value; later ones hold the change since the key before.
struct CurveKey {
    float start;
    float inverse_length;
    vec3 value;  // a colour, or a number's minimum and range
};
CONSTANT int KEY_WORDS = 5;

CONSTANT int COLOR_BY_AGE = 0;
CONSTANT int COLOR_BY_SPEED = 1;
CONSTANT int COLOR_BY_DIRECTION = 2;

struct LookRecord {
    CurveRecord color;
    CurveRecord palette;
    CurveRecord alpha;
    CurveRecord intensity;
    CurveRecord size;
    CurveRecord spin;
    CurveRecord heat;
    vec3 shadow;
    int color_by;
    float slowest;
    float speed_scale;
    float angle;
    float angle_range;
    float size_scale;
    float inverse_peak_size;
};

CONSTANT int ALIGN_CAMERA = 0;
CONSTANT int ALIGN_VELOCITY = 1;
CONSTANT int ALIGN_FIXED = 2;

struct SpriteRecord {
    uint alpha_blended;  // it is blended by alpha, not added
    int align;
    vec3 normal;
    float stretch;
    float softness;
    float frames;
    float fps;
    uint random_frame;
    float ribbon_width;
};

// Starts an emitter block.
struct EmitterRecord {
    uint features;
    uint capacity;
    uint hash_seed_a;
    uint hash_seed_b;
    uint lifetime;  // the shortest, in ticks
    uint lifetime_range;
    uint next_serial;  // a ring's next id: its low 31 bits, and the rest
    uint next_epoch;
    uint fresh_first;  // slots that this pass takes over, wrapping at the capacity
    uint fresh_count;
    uint fresh_serial;
    uint births_at;  // in the table space: the first birth of each batch, then the batches
    uint batch_count;
    uint posed;               // the batches were fired by the host, and carry a pose
    Rotation local_rotation;  // how a local emitter has moved since the last step, for drawing
    vec3 local_translation;
    uint now;  // the clock, for a host's shader, which has no other block
    float tick_seconds;
    float since_step;
    PathRecord path;
    ShapeRecord shape;
    LaunchRecord launch;
    LinkRecord link;
    LookRecord look;
    SpriteRecord sprite;
    ProgramRecord birth_position;
    ProgramRecord birth_velocity;
    ProgramRecord birth_color;
    ProgramRecord birth_size;
};

// A run of births at even times. It is gathered word by word, at the offsets below.
struct BirthRecord {
    uint time;
    uint spacing;
    vec3 position;
    vec3 velocity;
    vec3 tint;
    Rotation rotation;
    float scale;
};
CONSTANT uint BIRTH_WORDS = 16u;
CONSTANT uint BIRTH_SPACING = 1u;
CONSTANT uint BIRTH_POSITION = 2u;
CONSTANT uint BIRTH_VELOCITY = 5u;
CONSTANT uint BIRTH_TINT = 8u;
CONSTANT uint BIRTH_ROTATION = 11u;
CONSTANT uint BIRTH_SCALE = 15u;

// An event's first word: 1 + its tick within the step (0: none), below a running count of events.
CONSTANT uint EVENT_TIME_BITS = 17u;
CONSTANT uint EVENT_TIME_MASK = (1u << EVENT_TIME_BITS) - 1u;

CONSTANT int OUTPUT_LIGHT = 0;
CONSTANT int OUTPUT_MOTION = 1;   // red and green, over blue, are the speed across and up the picture, in clip space
CONSTANT int OUTPUT_HEIGHT = 2;   // red over blue is the height towards the eye, from `output_depth`
CONSTANT int OUTPUT_NORMALS = 3;  // of terrain and water, in the view's axes

// A camera and a moment to draw. The rows take a point to clip space.
struct ViewUniforms {
    vec3 row_x;
    float shift_x;
    vec3 row_y;
    float shift_y;
    vec3 row_z;
    float shift_z;
    vec3 row_w;
    float shift_w;
    vec3 right;             // the screen's axes in the world
    float pixels_per_unit;  // where w is 1
    vec3 up;
    float exposure;
    vec3 forward;
    float since_step;  // seconds since the last step
    vec3 eye;
    uint filtered;
    uint width;
    uint height;
    float round_from;  // the diameters in pixels between which a splat is drawn at its size
    float round_to;
    // How a host's framebuffer differs from Mote's own.
    uint gamma;
    uint depth_from_zero;
    uint upside_down;
    // What is drawn in place of light. Its values are scaled by `output_scale`, and centred on a half.
    int output_kind;
    float output_scale;
    float output_depth;
};

// A splatted pixel is three channels of SPLAT_BITS in 64 bits, counting SPLAT_WHITE to white. A channel's
// top bit is clear, so that one addition cannot carry out of it.
CONSTANT uint SPLAT_BITS = 21u;
CONSTANT uint SPLAT_FULL = (1u << (SPLAT_BITS - 1u)) - 1u;
CONSTANT float SPLAT_WHITE = 2048.0f;

struct ToneMapRecord {
    vec3 background;
    uint soft;
    uint dither;
    uint transparent;
};
