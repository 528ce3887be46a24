// One pass of a stable merge sort, which joins each two sorted runs into one. A vertex finds the entry that belongs at
// its own place, by a binary search for how many of the entries before it come from the first run (a merge path).
uniform usamplerBuffer depth_order;  // Each entry has an index (x) and a key (y).
uniform int entry_count;
uniform int run_length;
flat out uvec2 order_entry;

uvec2 entry_at(int place) { return texelFetch(depth_order, place).xy; }

void main() {
    int first = gl_VertexID & -(2 * run_length);
    int second = min(first + run_length, entry_count);
    int end = min(second + run_length, entry_count);
    int before = gl_VertexID - first;
    int low = max(before - (end - second), 0);
    int high = min(before, second - first);
    while (low < high) {
        int middle = (low + high) >> 1;
        if (entry_at(first + middle).y <= entry_at(second + before - middle - 1).y) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    int a = first + low;
    int b = second + before - low;
    order_entry = entry_at(b == end || (a < second && entry_at(a).y <= entry_at(b).y) ? a : b);
    gl_Position = vec4(0.0);
}
