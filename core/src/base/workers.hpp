#pragma once

#include <cstddef>
#include <memory>

namespace mote {

/// Runs tasks in parallel on a limited number of the process's oneTBB threads.
class Workers {
public:
    /// Uses at most `threads` threads, or one per core if that is 0. Throws InputError if it is negative.
    explicit Workers(int threads);
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    [[nodiscard]] std::size_t size() const { return size_; }

    /// Calls work(task, worker) for each task, on at most `max_workers` workers, and waits for them all. A single
    /// worker runs on the caller's thread. Denormal numbers are flushed to zero during the calls, because drag produces
    /// them and some processors handle them very slowly.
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

/// Caps the threads of the parallel loops that this thread starts, for as long as it lives.
class ScopedThreadLimit {
public:
    /// Takes 0 for no cap. Throws InputError if `threads` is negative.
    explicit ScopedThreadLimit(int threads);
    ScopedThreadLimit(const ScopedThreadLimit&) = delete;
    ScopedThreadLimit& operator=(const ScopedThreadLimit&) = delete;
    ~ScopedThreadLimit();

private:
    std::size_t outer_;
};

/// Calls work(task) for each task, on as many threads as the limits allow. It is for work that has no Workers of its
/// own, such as loading a file.
template <class Work>
void parallel_for(std::size_t tasks, const Work& work) {
    Workers(0).run(tasks, tasks, [&](std::size_t task, std::size_t /*worker*/) { work(task); });
}

}  // namespace mote
