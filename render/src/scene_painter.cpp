#include <glm/gtc/matrix_access.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <mote/renderer.hpp>

#include "draw/painter.hpp"
#include "picture/recipe.hpp"

namespace mote {
namespace {

records::LensRecord scene_lens(const SceneView& scene, const RenderSettings& settings, float lead) {
    const glm::dmat4 view = glm::make_mat4(scene.view.data());
    const glm::dmat4 projection = glm::make_mat4(scene.projection.data());
    const glm::dmat4 clip = projection * view;
    if (const double determinant = glm::determinant(clip); !std::isfinite(determinant) || determinant == 0) {
        throw InputError("the view and projection matrices must be finite and invertible");
    }
    std::array<GLint, 4> viewport{};
    glGetIntegerv(GL_VIEWPORT, viewport.data());
    records::LensRecord lens = make_lens({}, static_cast<std::size_t>(std::max(viewport[2], 1)),
                                         static_cast<std::size_t>(std::max(viewport[3], 1)), settings, lead);
    const auto set_row = [&](records::vec3& row, float& shift, int index) {
        row = narrow(dvec3(glm::row(clip, index)));
        shift = narrow(clip[3][index]);
    };
    set_row(lens.row_x, lens.shift_x, 0);
    set_row(lens.row_y, lens.shift_y, 1);
    set_row(lens.row_z, lens.shift_z, 2);
    set_row(lens.row_w, lens.shift_w, 3);
    const glm::dmat4 camera = glm::inverse(view);
    lens.right = narrow(glm::normalize(dvec3(camera[0])));
    lens.up = narrow(glm::normalize(dvec3(camera[1])));
    lens.forward = narrow(unit_or(dvec3(glm::row(clip, 3)), glm::normalize(dvec3(glm::row(clip, 2)))));
    lens.eye = narrow(dvec3(camera[3]));
    lens.pixels_per_unit =
        narrow(std::abs(glm::dot(dvec3(glm::row(clip, 1)), glm::normalize(dvec3(camera[1])))) * lens.height / 2);
    return lens;
}

}  // namespace

class ScenePainter::Implementation {
public:
    explicit Implementation(const Context& context) : painter_(context.gl(), false) {}

    void draw(Simulation& simulation, const SceneView& scene) {
        const Still still = simulation.still();
        cast_.sort_out(simulation, still.pass, RendererKind::automatic);
        painter_.draw(simulation, cast_, scene_lens(scene, simulation.plan().effect.render, still.lead), true,
                      scene.depth_texture);
    }

private:
    Cast cast_;
    Painter painter_;
};

ScenePainter::ScenePainter(const Context& context) : implementation_(std::make_unique<Implementation>(context)) {}
ScenePainter::ScenePainter(ScenePainter&& other) noexcept = default;
ScenePainter& ScenePainter::operator=(ScenePainter&& other) noexcept = default;
ScenePainter::~ScenePainter() = default;

void ScenePainter::draw(System& system, const SceneView& scene) { implementation_->draw(system.simulation(), scene); }

}  // namespace mote
