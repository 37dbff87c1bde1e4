// A C++ program for `condlab exec`. It times out exactly seven times in nap(), and then waits once.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

static std::mutex mutex;
static std::condition_variable changed;

extern "C" __attribute__((noinline, flatten)) bool nap(std::unique_lock<std::mutex> &lock)
{
    return changed.wait_for(lock, std::chrono::milliseconds(2)) == std::cv_status::timeout;
}

int main()
{
    std::unique_lock<std::mutex> lock(mutex);
    int timeouts = 0;
    for (int i = 0; i < 7; i++)
        timeouts += nap(lock);

    bool done = false;
    std::thread other([&] {
        std::lock_guard<std::mutex> guard(mutex);
        done = true;
        changed.notify_one();
    });
    changed.wait(lock, [&] { return done; });
    lock.unlock();
    other.join();
    std::printf("%d timeouts\n", timeouts);
}
