// The arithmetic of Real3, for whichever Real and Real3 are in scope. GLSL has these operators built in.
FN Real3 operator+(const Real3& a, const Real3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
FN Real3 operator-(const Real3& a, const Real3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
FN Real3 operator*(const Real3& a, const Real3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
FN Real3 operator*(const Real3& a, const Real& b) { return {a.x * b, a.y * b, a.z * b}; }
FN Real dot(const Real3& a, const Real3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FN Real3 cross(const Real3& a, const Real3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
FN Real3 select(const Mask& where, const Real3& a, const Real3& b) {
    return {select(where, a.x, b.x), select(where, a.y, b.y), select(where, a.z, b.z)};
}
