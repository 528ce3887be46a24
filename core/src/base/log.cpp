#include "base/log.hpp"

#include <condition_variable>
#include <deque>
#include <mote/system.hpp>
#include <mutex>
#include <thread>

namespace mote {
namespace {

// Calls the host's callback for one message at a time, with no lock held. A thread that has a message while another is
// delivering one leaves it in the queue for that thread, and goes on.
class LogQueue {
public:
    void set_callback(Log log) {
        // The old callback ends up here, and is destroyed after the lock is released.
        std::shared_ptr<const Log> other = log ? std::make_shared<const Log>(std::move(log)) : nullptr;
        std::unique_lock lock(mutex_);
        callback_.swap(other);
        if (const std::uint64_t delivered = delivered_; is_delivering() && deliverer_ != std::this_thread::get_id()) {
            call_ended_.wait(lock, [&] { return delivered_ != delivered; });
        }
    }

    void post(const std::string& message) {
        std::unique_lock lock(mutex_);
        // A message that the callback's own calls cause is dropped, because delivering it could cause it again.
        if (!callback_ || deliverer_ == std::this_thread::get_id()) {
            return;
        }
        messages_.push_back(message);
        while (!is_delivering() && callback_ && !messages_.empty()) {
            deliver_one(lock);
        }
        if (!callback_) {
            messages_.clear();
        }
    }

private:
    [[nodiscard]] bool is_delivering() const { return deliverer_ != std::thread::id(); }

    void deliver_one(std::unique_lock<std::mutex>& lock) {
        const std::string message = std::move(messages_.front());
        messages_.pop_front();
        std::shared_ptr<const Log> callback = callback_;
        deliverer_ = std::this_thread::get_id();
        lock.unlock();
        std::exception_ptr failure;
        try {
            (*callback)(message);
        } catch (...) {
            failure = std::current_exception();
        }
        callback = nullptr;
        lock.lock();
        deliverer_ = {};
        ++delivered_;
        call_ended_.notify_all();
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    std::mutex mutex_;
    std::condition_variable call_ended_;
    std::shared_ptr<const Log> callback_;
    std::deque<std::string> messages_;
    std::thread::id deliverer_;  // The thread that is in the callback, if any.
    std::uint64_t delivered_ = 0;
};

LogQueue log_queue;

}  // namespace

void set_log(Log log) { log_queue.set_callback(std::move(log)); }

void log_message(const std::string& message) { log_queue.post(message); }

}  // namespace mote
