// Sets the optional attributes at birth and in each step. core/src/device/attributes.hpp declares them.

// Returns the orientation to store for a particle that is spawned with this rotation. A local particle goes on turning
// with its emitter, so it stores only the turn that a host's burst adds to the emitter's own.
FN Quaternion orientation_at_birth(Quaternion rotation) {
    if (!has(IS_LOCAL)) {
        return rotation;
    }
    if (emitter.births_have_pose == 0u) {
        return make_quaternion(zero3(), 1.0f);
    }
    Quaternion undo = inverse_of(emitter.path.rotation_to);
    return make_quaternion(rotation.axis * undo.w + undo.axis * rotation.w + cross(undo.axis, rotation.axis),
                           undo.w * rotation.w - dot(undo.axis, rotation.axis));
}

// Runs for the particles in `born`, once they have their position, velocity and key.
FN void init_attributes(Particle p, Mask born, Real3 tint, Real size, Quaternion rotation) {
    if (has(HAS_STYLE)) {
        write_stream(STREAM_STYLE, born, make_stream_value(tint, bits_of(size)));
    }
    if (has(HAS_ORIGIN)) {
        write_stream(STREAM_ORIGIN, born, make_stream_value(p.position, Uint(0u)));
    }
    if (has(HAS_OWN_VELOCITY)) {
        // What a child inherits already includes the flow that carried its parent.
        Real share_of_flow = Real(has(IS_CHILD) ? emitter.launch.inherit_velocity : 0.0f);
        write_stream(STREAM_OWN_VELOCITY, born, make_stream_value(p.velocity, bits_of(share_of_flow)));
    }
    if (has(HAS_ORIENTATION)) {
        Quaternion orientation = orientation_at_birth(rotation);
        write_stream(STREAM_ORIENTATION, born, make_stream_value(orientation.axis, bits_of(orientation.w)));
    }
}

// Runs once at the end of each pass for the particles in `alive`, after they have moved. A pass may take no time. An
// attribute that is written here must name the feature in its `stepped_by`.
FN void update_attributes(Particle p, Mask alive) {
    if (has(USES_FLUID_COLOR)) {
        StreamValue style = read_stream(STREAM_STYLE);
        write_stream(STREAM_STYLE, alive, make_stream_value(fluid_tint(p, style.xyz), style.w));
    }
}

// Moves the attributes that hold positions, when the emitter's origin moves. Events do not last that long.
FN void shift_attributes(Real3 shift) {
    if (has(HAS_ORIGIN)) {
        StreamValue birthplace = read_stream(STREAM_ORIGIN);
        write_stream(STREAM_ORIGIN, all_lanes(), make_stream_value(birthplace.xyz + shift, birthplace.w));
    }
}
