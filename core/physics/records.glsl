// The records through which the host describes an effect to the physics: structs of 32-bit words, without padding. The
// host fills them in C++, and render/ derives their GLSL loaders from this text, so each constant stays on one line and
// each field is written as `type name;` on a line of its own.
//
// Lengths are in the effect's units, along the world's axes. Positions count from the emitter's `origin`, or in
// ViewUniforms from the view's. Offsets named `_at` count words. A flag is a `uint` that is 0 or 1.

// An emitter's features. Code for a feature that a kernel variant or shader lacks is compiled out.
CONSTANT uint IS_COUNT = 1u << 0u;           // It keeps a fixed number of particles, and respawns each as it dies.
CONSTANT uint IS_RING = 1u << 1u;            // The host schedules its births, which fill a ring buffer of slots.
CONSTANT uint IS_CHILD = 1u << 2u;           // It is a sub-emitter, and spawns from its parent's events.
CONSTANT uint IS_IMMORTAL = 1u << 3u;        // Its particles do not die of age.
CONSTANT uint IS_LOCAL = 1u << 4u;           // Its particles move with it.
CONSTANT uint IS_PLANAR = 1u << 5u;          // Its particles stay in the plane z = 0.
CONSTANT uint HAS_STYLE = 1u << 6u;          // Each particle stores its own tint and size.
CONSTANT uint HAS_ORIGIN = 1u << 7u;         // Each particle stores its birth position and its own lifetime.
CONSTANT uint HAS_SAMPLED_SHAPE = 1u << 8u;  // Its shape is a mesh or an image.
CONSTANT uint HAS_RICH_FORCES = 1u << 9u;    // A force has a falloff, or is not a well, curl noise or a fluid.
CONSTANT uint HAS_VARYING_DRAG = 1u << 10u;  // Drag depends on position or speed.
CONSTANT uint HAS_SPEED_LIMIT = 1u << 11u;
CONSTANT uint HAS_COLLIDERS = 1u << 12u;
CONSTANT uint HAS_SOLID_COLLIDERS = 1u << 13u;  // Some collider is not a plane.
CONSTANT uint HAS_EXPRESSIONS = 1u << 14u;      // It runs an expression for each particle, at birth or as a force.
CONSTANT uint RECORDS_DEATHS = 1u << 15u;       // This and the next two record events for sub-emitters.
CONSTANT uint RECORDS_HITS = 1u << 16u;
CONSTANT uint RECORDS_PATH = 1u << 17u;
CONSTANT uint HAS_FLUID_FORCE = 1u << 18u;   // A fluid force acts on it.
CONSTANT uint IS_TRACER = 1u << 19u;         // The fluid carries its particles along, with no lag.
CONSTANT uint USES_FLUID_COLOR = 1u << 20u;  // The fluid's temperature and light set each particle's tint.
CONSTANT uint HAS_ORIENTATION = 1u << 21u;   // Each particle stores its emitter's rotation at its birth.
CONSTANT uint COUNTS_DROPS = 1u << 22u;      // It descends from bounces, which can come faster than it has room for.
// A collider turns, resizes or moves unsteadily. The host sets this for each pass.
CONSTANT uint HAS_CHANGING_COLLIDERS = 1u << 23u;
CONSTANT uint HAS_OWN_VELOCITY = 1u << 24u;  // Each tracer stores its velocity relative to the fluid.
CONSTANT uint RECORDS_EVENTS = RECORDS_DEATHS | RECORDS_HITS | RECORDS_PATH;
// The features of the smallest kernel variant.
CONSTANT uint LEAN_FEATURES = IS_COUNT | IS_RING | IS_IMMORTAL | IS_PLANAR;
CONSTANT uint ALL_FEATURES = (1u << 25u) - 1u;

// A stream holds three floats and one word for each particle. core/src/device/attributes.hpp lists their contents. Each
// kind of event fills three consecutive streams, as record_event() describes.
CONSTANT int STREAM_POSITION = 0;
CONSTANT int STREAM_VELOCITY = 1;
CONSTANT int STREAM_STYLE = 2;
CONSTANT int STREAM_ORIGIN = 3;
CONSTANT int STREAM_DEATH = 4;
CONSTANT int STREAM_HIT = 7;
CONSTANT int STREAM_PATH = 10;
CONSTANT int STREAM_ORIENTATION = 13;
CONSTANT int STREAM_DROPS = 14;
CONSTANT int STREAM_OWN_VELOCITY = 15;
CONSTANT int STREAM_COUNT = 16;

// A block is a run of records that is the same for all of an emitter's particles. RECORD reads from a block.
CONSTANT int EMITTER_BLOCK = 0;
CONSTANT int FORCE_SET_BLOCK = 1;

// A space is an array of words in which each particle may read a different place. gather() reads from a space.
CONSTANT int ASSET_SPACE = 0;  // Meshes, images and fields, which are uploaded when they change.
CONSTANT int TABLE_SPACE = 1;  // The records of this pass.

CONSTANT uint IMMORTAL_TICKS = 1u << 31u;   // The lifetime of an immortal particle.
CONSTANT uint MAX_AGE_TICKS = 1u << 30u;    // An immortal particle's age stops at this value.
CONSTANT uint AGE_RESET_TICKS = 3u << 29u;  // A stored age above this is reset to `MAX_AGE_TICKS`, so it cannot wrap.

// A unit quaternion that is the same for all particles.
struct Rotation {
    vec3 axis;  // The vector part.
    float w;    // The scalar part.
};

// The exact solution of dv/dt = a - k v over one step:
//   v' = decay v + gain a
//   p' = p + drift_before v + drift_after v'
struct StepWeights {
    float decay;  // The fraction of the velocity that drag leaves.
    float gain;   // In seconds, as are the two drifts.
    float drift_before;
    float drift_after;
};

// The first record of a force set's block: the clock, and the forces and colliders that act on an emitter.
struct ForceSet {
    uint start;           // The tick at which the pass begins.
    uint ticks;           // The length of the pass. It is 0 in a pass that only spawns particles.
    uint time_shift;      // The number of fractional bits in a BirthRecord's times.
    float tick_seconds;   // The length of a tick, in seconds.
    vec3 acceleration;    // The sum of the accelerations that are the same everywhere, in units/s^2.
    float drag;           // The sum of the linear drags that are the same everywhere, in 1/s.
    float speed_limit;    // In units/s.
    StepWeights weights;  // The weights for the whole pass, with `drag`.
    int well_count;       // The number of wells without falloff. They come first among the forces.
    int force_count;      // The number of ForceRecords, including those wells.
    int collider_count;   // The number of ColliderRecords.
    int colliders_at;     // The first ColliderRecord of the last segment of the pass, in this block.
    int segment_count;    // The number of segments, in each of which the colliders move steadily.
    int segments_at;      // The SegmentRecord of the first segment, in this block. The last segment has none.
    uint colliders_move;  // A flag: some collider moves, turns or resizes in this pass.
    int fluid_at;         // The FluidRecord, in this block, if the effect has a fluid.
};
CONSTANT int FORCES_AT = 24;  // The first ForceRecord, in a force set's block.

CONSTANT int FORCE_WELL = 0;
CONSTANT int FORCE_CURL = 1;
CONSTANT int FORCE_UNIFORM = 2;
CONSTANT int FORCE_ATTRACTOR = 3;
CONSTANT int FORCE_VORTEX = 4;
CONSTANT int FORCE_FIELD = 5;
CONSTANT int FORCE_CUSTOM = 6;
CONSTANT int FORCE_FLUID = 7;

// The header of every force. The terms of the force's type follow at FORCE_TERMS_AT.
struct ForceRecord {
    int type;              // One of the FORCE_ types.
    vec3 position;         // The centre of the force and of its falloff.
    float falloff_end;     // The distance at which the force has faded to nothing.
    float falloff_scale;   // 1 / (end - start) of the falloff, or 0 without falloff.
    float drag;            // Linear drag that fades with the force, in 1/s.
    float quadratic_drag;  // In 1/units.
};
CONSTANT int FORCE_TERMS_AT = 8;
CONSTANT int FORCE_WORDS = 24;  // The stride from one force to the next.

struct UniformTerms {
    vec3 acceleration;  // In units/s^2.
};

struct WellTerms {
    float strength;           // In units^3/s^2. A negative strength repels.
    float softening_squared;  // The square of the softening length, in units^2.
};

struct AttractorTerms {
    float strength;  // In units/s^2. A negative strength repels.
    float radius;    // The distance within which the force falls linearly to zero.
};

struct VortexTerms {
    vec3 axis;       // A unit vector.
    float strength;  // The acceleration around the axis at `radius`, in units/s^2.
    float radius;    // The distance from the axis at which the force is strongest.
    float pull;      // The acceleration towards the axis at `radius`, in units/s^2.
};

// One octave of curl noise.
struct CurlTerms {
    float strength;   // The RMS acceleration, in units/s^2.
    float frequency;  // In lattice cells per unit.
    vec3 offset;      // The fractional part of the lattice's offset, in skewed cells.
    uint cell;        // The whole cells of the offset, as a term of the lattice hash.
};

// A grid of samples, in which x varies fastest.
struct GridRecord {
    uint samples_at;  // The first sample, in the asset space.
    uint columns;     // The number of samples along each of the grid's three axes.
    uint rows;
    uint layers;
};

// A vector field that is sampled from a grid.
struct FieldTerms {
    float strength;     // The factor from a sample to an acceleration.
    Rotation rotation;  // From the field's axes to the world's.
    vec3 origin;        // The grid coordinate of the force's position.
    vec3 scale;         // In samples per unit. It is 0 on an axis along which the field is constant.
    uint tile;          // A flag: the field repeats beyond its box.
    GridRecord grid;
};

struct FluidTerms {
    float strength;  // The factor on the fluid's velocity.
    uint advects;    // A flag: the flow sets the particle's velocity, instead of accelerating it.
};

// The placement and layout of the fluid's grid.
struct FluidRecord {
    vec3 corner;   // The lowest corner of the box.
    vec3 along_x;  // The box's three axes, each divided by a cell's width.
    vec3 along_y;
    vec3 along_z;
    vec3 cells;         // The number of cells along each axis.
    uint row;           // The stride between rows, in nodes.
    uint layer;         // The stride between layers, in nodes. It is 0 in 2D.
    uint wraps;         // A bit for each periodic axis.
    uint walls;         // A bit for each side that is a wall, in the order -x, +x, -y, +y, -z, +z.
    uint open_sides;    // Likewise, a bit for each side that is open.
    float cell_area;    // The square of a cell's width, in units^2.
    float speed_scale;  // `cell_area` times the steps per second.
    float ambient;      // The temperature that the fluid cools to.
    float cooling;      // This and the next are rates, in 1/s.
    float dissipation;
};

// A compiled expression, and the values of its uniforms in this pass.
struct ProgramRecord {
    int code_at;      // The bytecode, among the programs in the asset space. It is negative if there is none.
    int uniforms_at;  // The first uniform, in the block that holds this record.
};

// A force that is given by an expression.
struct CustomTerms {
    float strength;     // The factor from the expression's value to an acceleration.
    Rotation rotation;  // From the force's axes to the world's.
    ProgramRecord program;
};

CONSTANT int COLLIDER_PLANE = 0;
CONSTANT int COLLIDER_SPHERE = 1;           // A sphere that keeps particles out.
CONSTANT int COLLIDER_INVERTED_SPHERE = 2;  // A sphere that keeps particles in.
CONSTANT int COLLIDER_BOX = 3;              // A box that keeps particles out. One that keeps them in is six planes.
CONSTANT int COLLIDER_TERRAIN = 4;

struct ColliderRecord {
    int type;                // One of the COLLIDER_ types.
    float restitution;       // The fraction of normal speed that a bounce keeps. A negative value kills the particle.
    float friction;          // The coefficient of Coulomb friction.
    float coordinate_scale;  // The magnitude of the collider's coordinates, which sets their rounding error.
    float top;               // The height of a terrain's highest point above `position`.
    vec3 position;           // The position at the end of the segment, which `extent` and `rotation` describe too.
    vec3 velocity;           // In units/s.
    vec3 extent;             // A plane's normal, a sphere's radius, a box's half size, or a terrain's size.
    Rotation rotation;       // From a box's or terrain's axes to the world's.
    GridRecord grid;         // A terrain's heights, in multiples of `extent.y`.
    vec3 spin;               // The axis times 2 tan(angle / 2) / the segment's seconds, which is close to radians/s.
    vec3 growth;             // The change in a sphere's or box's `extent`, in units/s.
};
CONSTANT int COLLIDER_WORDS = 28;  // The stride from one collider to the next.

// The header of a segment of the pass. Its ColliderRecords follow at SEGMENT_COLLIDERS_AT, and then the next segment.
struct SegmentRecord {
    float pass_left;  // The seconds from the segment's end to the end of the pass.
};
CONSTANT int SEGMENT_COLLIDERS_AT = 1;

// The emitter's motion during the pass. At the fraction f of the pass, its position is
// from + f delta + 4 f (1 - f) bend, plus `jump` once f reaches `jump_at`.
struct PathRecord {
    vec3 from;               // The position at the start.
    vec3 delta;              // The displacement over the pass, without the jump.
    vec3 bend;               // The offset of the path's midpoint from the straight line.
    vec3 jump;               // An instantaneous displacement, along which no particles are spawned.
    float jump_at;           // The fraction of the pass at which the jump happens.
    uint rotated;            // A flag. If it is 0, both rotations are the identity.
    Rotation rotation_from;  // The orientation at the start.
    Rotation rotation_to;    // The orientation at the end.
};

CONSTANT int SHAPE_POINT = 0;
CONSTANT int SHAPE_BOX = 1;
CONSTANT int SHAPE_SPHERE = 2;
CONSTANT int SHAPE_DISC = 3;
CONSTANT int SHAPE_LINE = 4;
CONSTANT int SHAPE_CONE = 5;
CONSTANT int SHAPE_MESH = 6;
CONSTANT int SHAPE_IMAGE = 7;

// The shape in which particles are spawned, in the emitter's axes. Two fields depend on the type:
//   type     size                           base
//   box      the edge lengths               the cumulative fractions of the area on the x, y and z faces
//   sphere   the radius, in x               the hollow fraction of the volume, in x
//   disc     the radius, in x               the hollow fraction of the area, in x
//   line     the vector from start to end   the start
//   cone     the radius and the height      unused
//   mesh     the scale                      unused
//   image    a pixel's size, and the depth  the lowest corner
struct ShapeRecord {
    int type;      // One of the SHAPE_ types.
    uint surface;  // A flag: a box or cone emits from its surface only.
    vec3 size;
    vec3 base;
    uint rotated;        // A flag. If it is 0, `rotation` is the identity.
    Rotation rotation;   // From the shape's axes to the emitter's.
    uint thresholds_at;  // The lowest random word that picks each element, in the asset space.
    uint elements_at;    // The first element, in the asset space.
    uint element_count;  // The number of a mesh's triangles or an image's pixels.
};
CONSTANT uint TRIANGLE_WORDS = 9u;  // A vertex, and the two edges that leave it.
CONSTANT uint PIXEL_WORDS = 5u;     // A column, a row and a linear colour.

CONSTANT int AIM_FIXED = 0;
CONSTANT int AIM_RADIAL = 1;
CONSTANT int AIM_HIT_NORMAL = 2;

// The initial velocity of particles, in the emitter's axes.
struct LaunchRecord {
    vec3 velocity;           // The velocity that every particle gets at the start of the pass, in units/s.
    vec3 velocity_change;    // The change in `velocity` over the pass.
    int aim;                 // One of the AIM_ modes, which chooses the axis of the launch cone.
    vec3 direction;          // The cone's axis for AIM_FIXED, at the start of the pass.
    vec3 direction_change;   // The change in `direction` over the pass.
    float cone;              // 1 - cos(spread), from 0 for a ray to 2 for all directions.
    float speed;             // The minimum speed within the cone, in units/s.
    float speed_range;       // The maximum speed minus the minimum.
    float inherit_velocity;  // The fraction of the emitter's or parent particle's velocity that is added.
    uint inherit_color;      // A flag: a child is tinted with its parent's colour.
};

// The link from a sub-emitter to its parent.
struct LinkRecord {
    int stream;             // The first stream of the parent's event.
    uint slots_per_parent;  // The number of consecutive child slots that belong to each parent slot.
    uint burst;             // The number of children of one death or hit.
    uint groups;            // slots_per_parent / burst: how many events of a parent slot can have live children.
    // The rest is for emission along the parent's path, where time is counted in births per parent.
    uint next_child_slot;  // The index, among a parent's child slots, of the one that spawns next.
    uint next_serial;      // The whole births before this pass.
    uint phase;            // The fraction of a birth before this pass, with 16 fractional bits.
    uint span;             // The length of this pass in births, with 16 fractional bits.
    uint span_shift;       // The extra fractional bits of `span_per_tick`.
    uint span_per_tick;    // (span << span_shift) / ticks, plus 1.
};

// A piecewise linear curve of colours or numbers.
struct CurveRecord {
    int keys_at;  // The first CurveKey, in the emitter's block.
    int key_count;
    uint random;  // A flag: some key of a curve of numbers has a random range.
};

// One linear segment of a curve. The first key holds the curve's starting value, and each later key holds the change
// since the key before it.
struct CurveKey {
    float start;           // The curve's parameter at the start of the segment.
    float inverse_length;  // 1 / the segment's length in that parameter.
    vec3 value;            // A colour, or a number's minimum in x and its range in y.
};
CONSTANT int KEY_WORDS = 5;

CONSTANT int COLOR_BY_AGE = 0;
CONSTANT int COLOR_BY_SPEED = 1;
CONSTANT int COLOR_BY_DIRECTION = 2;

// The appearance of an emitter's particles. The curves run over life, from 0 to 1, unless a comment says otherwise.
struct LookRecord {
    CurveRecord color;    // Linear RGB, over the parameter that `color_by` chooses.
    CurveRecord palette;  // Tints, of which each particle picks one. Key i lies at parameter i.
    CurveRecord alpha;
    CurveRecord intensity;
    CurveRecord size;         // The diameter.
    CurveRecord spin;         // In degrees/s.
    CurveRecord heat;         // A tint over the fluid's temperature.
    vec3 shadow;              // The tint where none of the fluid's light arrives.
    int color_by;             // One of the COLOR_BY_ modes.
    float min_speed;          // The speed at the start of the colour curve, in units/s.
    float speed_scale;        // 1 / the range of speeds that the colour curve covers.
    float angle;              // The minimum starting angle, in degrees.
    float angle_range;        // The maximum starting angle minus the minimum.
    float size_scale;         // A factor on every size.
    float inverse_peak_size;  // 1 / the size curve's maximum, or 0 if that is 0.
};

CONSTANT int ALIGN_CAMERA = 0;
CONSTANT int ALIGN_VELOCITY = 1;
CONSTANT int ALIGN_FIXED = 2;

// How an emitter's particles are drawn as sprites and ribbons.
struct SpriteRecord {
    uint alpha_blended;  // A flag: particles are blended by alpha instead of added.
    int align;           // One of the ALIGN_ modes.
    vec3 normal;         // The unit vector that sprites face with ALIGN_FIXED, in the emitter's axes.
    float stretch;       // The seconds of travel by which ALIGN_VELOCITY lengthens a sprite.
    float softness;      // The depth over which a sprite fades into the scene behind it.
    float frames;        // The number of frames in the flipbook.
    float fps;           // The flipbook's frames per second. At 0 it plays once over a life.
    uint random_frame;   // A flag: each particle starts at a random frame.
    float ribbon_width;  // A ribbon's width at its head, as a fraction of the particle's size.
};

// The first record of an emitter's block. Curve keys and the uniforms of birth expressions follow it.
struct EmitterRecord {
    uint features;     // The feature bits from the top of this file.
    uint capacity;     // The number of slots.
    uint hash_seed_a;  // Two words that make this emitter's keys differ from those of other emitters and seeds.
    uint hash_seed_b;
    uint lifetime;          // The shortest lifetime, in ticks.
    uint lifetime_range;    // The longest lifetime minus the shortest, in ticks.
    uint next_serial;       // The low 31 bits of the first id that a ring has not used by the end of the pass.
    uint next_epoch;        // The higher bits of that id.
    uint first_new_slot;    // The first of the slots that this pass newly allocates. They wrap at `capacity`.
    uint new_slot_count;    // The number of those slots.
    uint first_new_serial;  // The id of a ring's first birth in this pass.
    uint births_at;         // In the table space: the index of each batch's first birth, then the BirthRecords.
    uint batch_count;       // The number of BirthRecords.
    uint births_have_pose;  // A flag: the batches are bursts fired by the host, each with its own pose.
    uint previews;          // A flag: the pass only shows births early, and the next step makes them again.
    vec3 origin;            // The point in the world from which positions count. See core/src/simulation/origins.hpp.
    uint origin_moved;      // A flag: this pass begins by adding `origin_shift` to every stored position.
    vec3 origin_shift;
    // The motion of a local emitter since the last step, which drawing applies to its particles.
    Rotation local_rotation;
    vec3 local_translation;
    // A copy of the clock for a host's shader, which has no other block.
    uint now;            // The tick at which the last step ended.
    float tick_seconds;  // The length of a tick, in seconds.
    float since_step;    // The seconds from `now` to the moment that is drawn.
    PathRecord path;
    ShapeRecord shape;
    LaunchRecord launch;
    LinkRecord link;
    LookRecord look;
    SpriteRecord sprite;
    // The expressions that run at birth.
    ProgramRecord birth_position;
    ProgramRecord birth_velocity;
    ProgramRecord birth_color;
    ProgramRecord birth_size;
};

// A batch of evenly spaced births in a ring. The physics gathers it word by word, at the offsets below.
struct BirthRecord {
    uint time;     // The first birth, in ticks from the start of the pass, with `time_shift` fractional bits.
    uint spacing;  // The time between births, in the same unit.
    // The rest describes a burst that the host fired, and is read only if the emitter's `births_have_pose` is set.
    vec3 position;
    vec3 velocity;  // It is added to each particle's velocity, in units/s.
    vec3 tint;      // A factor on each particle's colour.
    Rotation rotation;
    float scale;  // A factor on the shape, the launch velocity and the particles' size.
};
CONSTANT uint BIRTH_WORDS = 16u;
CONSTANT uint BIRTH_SPACING = 1u;
CONSTANT uint BIRTH_POSITION = 2u;
CONSTANT uint BIRTH_VELOCITY = 5u;
CONSTANT uint BIRTH_TINT = 8u;
CONSTANT uint BIRTH_ROTATION = 11u;
CONSTANT uint BIRTH_SCALE = 15u;

// The word of an event's first stream. Its low bits hold 1 + the event's tick within the pass, or 0 if there was no
// event. Its high bits count the slot's events.
CONSTANT uint EVENT_TIME_BITS = 17u;
CONSTANT uint EVENT_TIME_MASK = (1u << EVENT_TIME_BITS) - 1u;

// What a picture holds. In the height output, blue is a weight by which red is divided.
CONSTANT int OUTPUT_LIGHT = 0;
CONSTANT int OUTPUT_HEIGHT = 1;   // Red is the height towards the eye, measured from `output_depth`.
CONSTANT int OUTPUT_NORMALS = 2;  // The normals of terrain and water, in the view's axes.

// A camera, and the moment to draw.
struct ViewUniforms {
    // The rows of the matrix from the world to clip space: x = dot(row_x, point) + shift_x, and so on.
    vec3 row_x;
    float shift_x;
    vec3 row_y;
    float shift_y;
    vec3 row_z;
    float shift_z;
    vec3 row_w;
    float shift_w;
    vec3 right;             // `right`, `up` and `forward` are the view's unit axes in the world.
    float pixels_per_unit;  // The picture's scale where clip-space w is 1.
    vec3 up;
    float exposure;  // A factor on all particles' light.
    vec3 forward;
    float since_step;  // The seconds from the last step to the moment that is drawn.
    vec3 eye;          // The camera's position.
    uint filtered;     // A flag: a splat is spread bilinearly over four pixels.
    uint width;        // The picture's size, in pixels.
    uint height;
    float min_round_diameter;  // A splat with a larger diameter than this, in pixels, is drawn as a round dot.
    float max_round_diameter;  // A wider dot than this is too large for a GL point, or for one CUDA warp.
    // Three flags say how a host's framebuffer differs from Mote's own.
    uint gamma;            // The shader must gamma-encode its output.
    uint depth_from_zero;  // Clip-space depth runs from 0 to 1, instead of from -1 to 1.
    uint upside_down;      // The origin is at the upper left.
    // A picture can hold data in place of light. A value is stored as value * output_scale + 0.5.
    int output_kind;  // One of the OUTPUT_ kinds.
    float output_scale;
    float output_depth;  // The depth along `forward` at which the height is 0.
    vec3 origin;         // The point in the world from which the view's positions count.
};

// A pixel of a splat image packs three integer channels into 64 bits. Each channel's top bit is kept clear, so that one
// addition cannot carry into the next channel. What a channel cannot hold is counted apart, in carries of SPLAT_MAX + 1
// levels. When the image is finished, a pixel with carries becomes a bright pixel: its top bit is set, and each channel
// holds the upper bits of a float.
CONSTANT uint SPLAT_BITS = 21u;
CONSTANT uint SPLAT_MAX = (1u << (SPLAT_BITS - 1u)) - 1u;  // The highest level that a channel holds.
CONSTANT float SPLAT_WHITE = 2048.0f;                      // The level of white.

// The settings of the last stage of post-processing.
struct ToneMapRecord {
    vec3 background;   // The linear colour behind the picture.
    uint soft;         // A flag: bright light approaches white smoothly, instead of clipping.
    uint dither;       // A flag: noise is added before rounding to 8 bits.
    uint transparent;  // A flag: the output has straight alpha, instead of being opaque.
};
