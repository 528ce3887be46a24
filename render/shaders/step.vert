// Runs the physics on one slot for each vertex. Transform feedback captures the slot's new streams.
void main() {
    load_records();
    load_state();
#ifdef KERNEL_STEP
    step_slot(uint(gl_VertexID));
#endif
    store_state();
    gl_Position = vec4(0.0);
}
