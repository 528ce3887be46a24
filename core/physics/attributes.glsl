// Sets the optional attributes at birth and in each step. core/src/device/attributes.hpp declares them.

// Runs for the particles in `born`, once they have their position, velocity and key.
FN void init_attributes(Particle p, Mask born, Real3 tint, Real size) {
    if (has(HAS_STYLE)) {
        write_stream(STREAM_STYLE, born, make_stream_value(tint, bits_of(size)));
    }
    if (has(HAS_ORIGIN)) {
        write_stream(STREAM_ORIGIN, born, make_stream_value(p.position, Uint(0u)));
    }
}

// Runs once at the end of each pass for the particles in `alive`, after they have moved. A pass may take no time. An
// attribute that is written here must name the feature in its `stepped_by`.
FN void update_attributes(Particle p, Mask alive) {
    if (has(USES_FLUID_COLOR)) {
        write_stream(STREAM_STYLE, alive, make_stream_value(fluid_tint(p.position), read_stream(STREAM_STYLE).w));
    }
}
