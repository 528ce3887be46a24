// A minimal GLFW application that glfw_fog.cpp and own_shader.cpp share. Nothing in this file uses Mote.
#pragma once

#include <GL/glew.h>
#include <GLFW/glfw3.h>

#include <glm/gtc/matrix_transform.hpp>
#include <stdexcept>
#include <string>

struct Host {
    GLFWwindow* window = nullptr;
    glm::mat4 view = glm::lookAt(glm::vec3(0, 1.2, 5), glm::vec3(0, 0.8, 0), glm::vec3(0, 1, 0));
    glm::mat4 projection{1};
    double seconds = 0;  ///< The time since the previous frame.

    explicit Host(const char* title) {
        glfwInit();
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        window = glfwCreateWindow(640, 480, title, nullptr, nullptr);
        if (window == nullptr) {
            throw std::runtime_error("cannot open a window; run this on a display with OpenGL 3.3");
        }
        glfwMakeContextCurrent(window);
        glewInit();
        GLuint vertex_array = 0;
        glGenVertexArrays(1, &vertex_array);
        glBindVertexArray(vertex_array);
    }
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() { glfwTerminate(); }

    /// Presents the previous frame and clears the next. Returns false once the user has closed the window.
    bool next_frame() {
        glfwSwapBuffers(window);
        glfwPollEvents();
        int width = 0;
        int height = 0;
        glfwGetFramebufferSize(window, &width, &height);
        glViewport(0, 0, width, height);
        projection = glm::perspective(
            0.7F, static_cast<float>(glm::max(width, 1)) / static_cast<float>(glm::max(height, 1)), 0.1F, 100.0F);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        seconds = glfwGetTime();
        glfwSetTime(0);
        return glfwWindowShouldClose(window) == 0;
    }

    /// Compiles and links a program. Both shaders are given a #version line and the uniform `camera`, which use() sets.
    static GLuint link(const std::string& vertex, const std::string& fragment) {
        const GLuint program = glCreateProgram();
        for (const GLenum type : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
            const std::string text =
                "#version 330 core\nuniform mat4 camera;\n" + (type == GL_VERTEX_SHADER ? vertex : fragment);
            const char* characters = text.c_str();
            const GLuint shader = glCreateShader(type);
            glShaderSource(shader, 1, &characters, nullptr);
            glCompileShader(shader);
            glAttachShader(program, shader);
        }
        glLinkProgram(program);
        return program;
    }

    void use(GLuint program) const {
        glUseProgram(program);
        const glm::mat4 camera = projection * view;
        glUniformMatrix4fv(glGetUniformLocation(program, "camera"), 1, GL_FALSE, &camera[0][0]);
    }
};
