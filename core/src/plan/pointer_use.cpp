// Finds out whether an effect's expressions read the pointer.
#include <algorithm>

#include "base/diagnostics.hpp"
#include "plan/plan.hpp"

namespace mote {
namespace {

class PointerSearch {
public:
    explicit PointerSearch(const Effect& effect) : parameters_(effect.parameters) {}

    void search(const std::string& text, std::size_t size, Scope scope = Scope::host) {
        if (found || text.empty()) {
            return;
        }
        const ParsedExpression parsed = parse_expression(text, {parameters_, size, scope});
        found = std::ranges::any_of(parsed.graph.nodes(), [](const Node& node) {
            const auto index = node.kind == Node::Kind::global ? static_cast<std::size_t>(node.value) : globals::time;
            return index >= globals::pointer && index <= globals::pointer_down;
        });
    }

    void search(const std::vector<Field>& fields) {
        for (const Field& field : fields) {
            std::visit(Overloaded{[&](Scalar* value) { search(value->expression, 1); },
                                  [&](Vector* value) { search(value->expression, 3); },
                                  [&](std::optional<Scalar>* value) { search(value->value_or(0).expression, 1); },
                                  [&](const Group& group) { search(group.fields()); }, [](const auto& /*constant*/) {}},
                       field.target);
        }
    }

    bool found = false;

private:
    const std::map<std::string, Parameter>& parameters_;
};

}  // namespace

bool uses_pointer(const Effect& effect) {
    Effect copy = effect;
    PointerSearch pointer(effect);
    const auto search_all = [&](auto& items) {
        for (auto& item : items) {
            pointer.search(fields_of(item));
        }
    };
    pointer.search(fields_of(copy));
    search_all(copy.emitters);
    search_all(copy.forces);
    search_all(copy.colliders);
    if (copy.fluid) {
        pointer.search(fields_of(*copy.fluid));
        search_all(copy.fluid->sources);
    }
    for (const Emitter& emitter : effect.emitters) {
        for (const std::string* text : birth_expressions(emitter)) {
            pointer.search(*text, text == &emitter.birth.size ? 1 : 3, Scope::birth);
        }
    }
    for (const Force& force : effect.forces) {
        if (const auto* custom = std::get_if<CustomForce>(&force.type)) {
            pointer.search(custom->acceleration, 3, Scope::force);
        }
    }
    return pointer.found;
}

}  // namespace mote
