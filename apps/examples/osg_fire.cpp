// Draws Mote from an OpenSceneGraph drawable, with a ball in front of the fire. OpenSceneGraph caches OpenGL state, so
// it relies on Mote leaving that state unchanged.
#include <mote/mote.hpp>
#include <osg/ShapeDrawable>
#include <osgViewer/Viewer>

class Particles : public osg::Drawable {
public:
    Particles() {
        setUseDisplayList(false);
        setCullingActive(false);
        getOrCreateStateSet()->setRenderingHint(osg::StateSet::TRANSPARENT_BIN);
    }

    void drawImplementation(osg::RenderInfo& info) const override {
        // Mote is set up on the first draw, when OpenSceneGraph's OpenGL context is current.
        if (!context_) {
            context_ = mote::Context::current();
            fire_ = mote::create_system(mote::load_preset("sprite-fire"), {}, context_);
        }
        const double now = info.getState()->getFrameStamp()->getSimulationTime();
        fire_->advance(now - std::exchange(time_, now));
        const osg::Matrixf view = info.getState()->getModelViewMatrix();
        const osg::Matrixf projection = info.getState()->getProjectionMatrix();
        mote::draw(*context_, *fire_, {view.ptr(), projection.ptr()});
    }

    void releaseGLObjects(osg::State* /*state*/) const override {
        fire_.reset();
        context_.reset();
    }

private:
    mutable std::optional<mote::Context> context_;
    mutable std::optional<mote::System> fire_;
    mutable double time_ = 0;
};

int main() {
    const osg::ref_ptr<osg::ShapeDrawable> ball = new osg::ShapeDrawable(new osg::Sphere({0, 0.5F, 1.5F}, 0.2F));
    ball->setColor({0.1F, 0.2F, 1, 1});
    const osg::ref_ptr<osg::Group> scene = new osg::Group;
    scene->addChild(ball);
    scene->addChild(new Particles);

    osgViewer::Viewer viewer;
    viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
    viewer.setUpViewInWindow(0, 0, 640, 480);
    viewer.setSceneData(scene);
    viewer.getCamera()->setClearColor({0, 0, 0, 1});
    viewer.getCamera()->setComputeNearFarMode(osg::Camera::DO_NOT_COMPUTE_NEAR_FAR);
    viewer.getCamera()->setViewMatrixAsLookAt({0, 0.5, 6}, {0, 0.5, 0}, {0, 1, 0});
    while (!viewer.done()) {
        viewer.frame();
    }
}
