// Tells GL contexts apart, whichever window system made them.
#pragma once

namespace mote::gl {

/// The window system's handle of a GL context. It is only ever compared.
using NativeContext = const void*;

/// Returns the context that is current on this thread, or null if there is none. Contexts that come from none of EGL,
/// GLX, WGL and CGL, such as OSMesa's, all have the same handle.
NativeContext current_native_context();

}  // namespace mote::gl
