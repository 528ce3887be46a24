// Software GL tolerates what the specification leaves undefined. The tests therefore intercept GL calls through GLEW's
// function pointers, and check them against OpenGL 3.3's rules and minimum limits.
#include <GL/glew.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

std::vector<std::string> violations;
// The driver's own functions, which the wrappers below call.
PFNGLBEGINTRANSFORMFEEDBACKPROC begin_feedback;
PFNGLENDTRANSFORMFEEDBACKPROC end_feedback;
PFNGLDRAWARRAYSINSTANCEDPROC draw_instanced;
PFNGLSHADERSOURCEPROC shader_source;
std::array<GLuint, 2> queries;  // These count the primitives that a feedback draw generates and writes.

void require(bool holds, const char* rule) {
    if (!holds) {
        violations.emplace_back(rule);
    }
}

GLint get_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

GLint get_indexed_integer(GLenum name, GLint index) {
    GLint value = 0;
    glGetIntegeri_v(name, static_cast<GLuint>(index), &value);
    return value;
}

GLint buffer_parameter(GLint buffer, GLenum name) {
    const GLint before = get_integer(GL_COPY_READ_BUFFER);
    GLint value = 0;
    glBindBuffer(GL_COPY_READ_BUFFER, static_cast<GLuint>(buffer));
    glGetBufferParameteriv(GL_COPY_READ_BUFFER, name, &value);
    glBindBuffer(GL_COPY_READ_BUFFER, static_cast<GLuint>(before));
    return value;
}

// Checks the state that every draw needs, and returns the buffers that the draw can read.
std::vector<GLint> check_draw() {
    const auto program = static_cast<GLuint>(get_integer(GL_CURRENT_PROGRAM));
    require(glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE, "the framebuffer is complete");
    require(get_integer(GL_VERTEX_ARRAY_BINDING) != 0, "a vertex array is bound");
    std::vector<GLint> buffers;
    for (GLuint attribute = 0; attribute < 16; ++attribute) {
        GLint enabled = 0;
        glGetVertexAttribiv(attribute, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &enabled);
        require(enabled != 0 || attribute != 0, "attribute 0 is enabled, as a compatibility profile needs");
        if (enabled != 0) {
            glGetVertexAttribiv(attribute, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING, &buffers.emplace_back());
            require(buffers.back() != 0, "an enabled attribute has a buffer");
        }
    }
    GLint blocks = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORM_BLOCKS, &blocks);
    for (GLuint block = 0; block < static_cast<GLuint>(blocks); ++block) {
        GLint binding = 0;
        GLint size = 0;
        glGetActiveUniformBlockiv(program, block, GL_UNIFORM_BLOCK_BINDING, &binding);
        glGetActiveUniformBlockiv(program, block, GL_UNIFORM_BLOCK_DATA_SIZE, &size);
        const GLint buffer = buffers.emplace_back(get_indexed_integer(GL_UNIFORM_BUFFER_BINDING, binding));
        const GLint start = get_indexed_integer(GL_UNIFORM_BUFFER_START, binding);
        require(size <= 16384 && start % 256 == 0, "a uniform block is at most 16 KB, and aligned to 256");
        require(buffer != 0 && start + size <= buffer_parameter(buffer, GL_BUFFER_SIZE),
                "a uniform block is backed in full");
    }
    const GLint active = get_integer(GL_ACTIVE_TEXTURE);
    for (GLenum unit = 0; unit < 48; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        buffers.push_back(get_integer(GL_TEXTURE_BUFFER_DATA_STORE_BINDING));
    }
    glActiveTexture(static_cast<GLenum>(active));
    for (const GLint buffer : buffers) {
        require(buffer == 0 || glIsBuffer(static_cast<GLuint>(buffer)) == 0 ||
                    buffer_parameter(buffer, GL_BUFFER_MAPPED) == 0,
                "no draw reads a mapped buffer");
    }
    return buffers;
}

// Checks the limits and bindings of transform feedback, and starts the queries that detect an overflow.
void GLAPIENTRY checked_begin_feedback(GLenum mode) {
    std::vector<GLint> bound_buffers = check_draw();
    for (const int binding :
         {GL_ARRAY_BUFFER_BINDING, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING}) {
        bound_buffers.push_back(get_integer(static_cast<GLenum>(binding)));
    }
    const auto program = static_cast<GLuint>(get_integer(GL_CURRENT_PROGRAM));
    GLint outputs = 0;
    GLint layout = 0;
    glGetProgramiv(program, GL_TRANSFORM_FEEDBACK_VARYINGS, &outputs);
    glGetProgramiv(program, GL_TRANSFORM_FEEDBACK_BUFFER_MODE, &layout);
    require(outputs <= (layout == GL_SEPARATE_ATTRIBS ? 4 : 16),
            "feedback has at most 4 separate outputs, or 64 components");
    for (GLint i = 0; i < 4; ++i) {
        if (const GLint buffer = get_indexed_integer(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, i); buffer != 0) {
            require(std::ranges::count(bound_buffers, buffer) == 0, "a feedback buffer is bound nowhere else");
            bound_buffers.push_back(buffer);
        }
    }
    glBeginQuery(GL_PRIMITIVES_GENERATED, queries[0]);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, queries[1]);
    begin_feedback(mode);
}

void GLAPIENTRY checked_end_feedback() {
    end_feedback();
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    std::array<GLuint, 2> counts{};
    glGetQueryObjectuiv(queries[0], GL_QUERY_RESULT, counts.data());
    glGetQueryObjectuiv(queries[1], GL_QUERY_RESULT, &counts[1]);
    require(counts[0] == counts[1], "feedback does not overflow its buffers");
}

void GLAPIENTRY checked_draw_instanced(GLenum mode, GLint first, GLsizei count, GLsizei instances) {
    check_draw();
    draw_instanced(mode, first, count, instances);
}

// Records a shader's source in `compiled_shaders`, and passes a less precise version to the driver.
void GLAPIENTRY recorded_shader_source(GLuint shader, GLsizei count, const GLchar* const* texts, const GLint* lengths) {
    GLint type = 0;
    glGetShaderiv(shader, GL_SHADER_TYPE, &type);
    compiled_shaders.emplace_back(type == GL_VERTEX_SHADER     ? "vert"
                                  : type == GL_GEOMETRY_SHADER ? "geom"
                                                               : "frag",
                                  texts[0]);
    // Software GL computes quotients and square roots exactly, but a GPU need not. Add the error that GLSL allows to
    // the two functions in prelude.glsl that expressions use for them.
    std::string text = texts[0];
    for (const std::string_view exact : {"{ return a / b", "{ return sqrt(x)"}) {
        if (const std::size_t at = text.find(exact); at != std::string::npos) {
            text.insert(at + exact.size(), " * 0.9999998");
        }
    }
    std::vector<const GLchar*> parts(texts, texts + count);
    parts[0] = text.c_str();
    shader_source(shader, count, parts.data(), lengths);
}

void GLAPIENTRY on_message(GLenum source, GLenum type, GLuint /*id*/, GLenum /*severity*/, GLsizei /*length*/,
                           const GLchar* message, const void* /*user*/) {
    if (source == GL_DEBUG_SOURCE_API && (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR)) {
        violations.emplace_back(message);
    }
}

// Creates a headless context whose GL errors are recorded as violations. Returns nothing if GL is not available.
std::optional<Context> create_checked_context() {
    try {
        const Context context = Context::headless();

        glGenQueries(2, queries.data());
        if (GLEW_KHR_debug) {
            glEnable(GL_DEBUG_OUTPUT);
            glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
            glDebugMessageCallback(on_message, nullptr);
        }
        return context;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

// The context is never destroyed, because the driver may have been unloaded by the time static destructors run.
const std::optional<Context>& shared_context() {
    static const auto* const context = new std::optional<Context>(create_checked_context());
    // GLEW reloads its function pointers for each new context, so the wrappers may need to be installed again.
    if (*context && glShaderSource != recorded_shader_source) {
        begin_feedback = std::exchange(glBeginTransformFeedback, checked_begin_feedback);
        end_feedback = std::exchange(glEndTransformFeedback, checked_end_feedback);
        draw_instanced = std::exchange(glDrawArraysInstanced, checked_draw_instanced);
        shader_source = std::exchange(glShaderSource, recorded_shader_source);
    }
    return *context;
}

std::vector<std::string> take_gl_violations() { return std::exchange(violations, {}); }

}  // namespace mote::test
