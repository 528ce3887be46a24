#pragma once

#include <cstddef>
#include <memory>

namespace mote {

/// A share of the process's threads.
class Workers {
public:
    /// At most this many threads; 0 is every core.
    explicit Workers(int threads);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    [[nodiscard]] std::size_t size() const { return size_; }

    /// Calls work(task, worker) for each task, on at most `max_workers` workers. One worker wakes no thread. Denormal
    /// numbers are flushed to zero meanwhile: drag makes them, and some processors crawl through them.
    template <class Work>
    void run(std::size_t tasks, std::size_t max_workers, const Work& work) {
        run(tasks, max_workers, &work, [](const void* bound, std::size_t task, std::size_t worker) {
            (*static_cast<const Work*>(bound))(task, worker);
        });
    }

private:
    using Call = void (*)(const void*, std::size_t, std::size_t);
    void run(std::size_t tasks, std::size_t max_workers, const void* work, Call call);

    struct Arena;
    std::size_t size_;
    std::unique_ptr<Arena> arena_;
};

}  // namespace mote
