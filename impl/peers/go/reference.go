// The ring, barrier and queue of condlab-bench on goroutines, as a line of reference.
//
//	go-reference go-cond|go-chan WORKLOAD WARMUP_NS TIME_NS THREADS PRODUCERS CONSUMERS CAPACITY
//
// It prints operations, wall time, CPU time and context switches; with no arguments, Go's version.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var mutex sync.Mutex

// A cond's notify is either a signal or a broadcast. Both calls need the mutex.
type cond struct{ wait, notify func() }

func syncCond(broadcast bool) cond {
	c := sync.NewCond(&mutex)
	if broadcast {
		return cond{c.Wait, c.Broadcast}
	}
	return cond{c.Wait, c.Signal}
}

// closeCond wakes by closing a channel: one that all waiters share, or the oldest waiter's own.
func closeCond(broadcast bool) cond {
	var open []chan struct{}
	wait := func() {
		if !broadcast || len(open) == 0 {
			open = append(open, make(chan struct{}))
		}
		mine := open[len(open)-1]
		mutex.Unlock()
		<-mine
		mutex.Lock()
	}
	notify := func() {
		if len(open) > 0 {
			close(open[0])
			open = open[:copy(open, open[1:])]
		}
	}
	return cond{wait, notify}
}

// reading holds operations, wall time, CPU time and context switches so far.
type reading [4]int64

var meter struct {
	_        [128]byte // keeps `due` off the mutex's cache line
	due      int32
	readings chan reading
	began    time.Time
	_        [128]byte
}

// tick follows each operation, under the mutex.
func tick(operations int64) {
	if atomic.LoadInt32(&meter.due) != 0 {
		takeReading(operations)
	}
}

func takeReading(operations int64) {
	atomic.StoreInt32(&meter.due, 0)
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil, "getrusage failed")
	meter.readings <- reading{operations, int64(time.Since(meter.began)),
		usage.Utime.Nano() + usage.Stime.Nano(), int64(usage.Nvcsw + usage.Nivcsw)}
}

func readAfter(ns int64) reading {
	time.Sleep(time.Duration(ns))
	atomic.StoreInt32(&meter.due, 1)
	return <-meter.readings
}

func check(fine bool, complaint string) {
	if !fine {
		fmt.Println(complaint)
		os.Exit(1)
	}
}

type sizes struct{ threads, producers, consumers, capacity int64 }

func ring(newCond func(bool) cond, size sizes) {
	var turn, passes int64
	conds := make([]cond, size.threads)
	for i := range conds {
		conds[i] = newCond(false)
	}
	for i := range conds {
		go func(me, next int64) {
			for mine := me; ; mine += size.threads {
				mutex.Lock()
				for turn != me {
					conds[me].wait()
				}
				check(passes == mine, "wrong result: the token was lost or doubled")
				passes++
				turn = next
				tick(passes)
				conds[next].notify()
				mutex.Unlock()
			}
		}(int64(i), int64(i+1)%size.threads)
	}
}

func barrier(newCond func(bool) cond, size sizes) {
	var arrived, round int64
	released := newCond(true)
	for i := int64(0); i < size.threads; i++ {
		go func() {
			for mine := int64(0); ; mine++ {
				mutex.Lock()
				if arrived++; arrived == size.threads {
					arrived = 0
					round++
					tick(round)
					released.notify()
				}
				for round == mine {
					released.wait()
				}
				check(round == mine+1, "wrong result: a goroutine missed a round")
				mutex.Unlock()
			}
		}()
	}
}

func queue(newCond func(bool) cond, size sizes) {
	var put, taken, head, tail int64
	slots := make([]int64, size.capacity)
	notFull, notEmpty := newCond(false), newCond(false)
	advance := func(index *int64) {
		if *index++; *index == size.capacity {
			*index = 0
		}
	}
	for i := int64(0); i < size.producers; i++ {
		go func() {
			for {
				mutex.Lock()
				for put-taken == size.capacity {
					notFull.wait()
				}
				slots[tail] = put
				advance(&tail)
				put++
				notEmpty.notify()
				mutex.Unlock()
			}
		}()
	}
	for i := int64(0); i < size.consumers; i++ {
		go func() {
			for {
				mutex.Lock()
				for put == taken {
					notEmpty.wait()
				}
				check(slots[head] == taken, "wrong result: an item was lost or doubled")
				advance(&head)
				taken++
				tick(taken)
				notFull.notify()
				mutex.Unlock()
			}
		}()
	}
}

var mechanisms = map[string]func(bool) cond{"go-cond": syncCond, "go-chan": closeCond}
var workloads = map[string]func(func(bool) cond, sizes){
	"ring": ring, "barrier": barrier, "queue": queue,
}

func number(position int) int64 {
	value, err := strconv.ParseInt(os.Args[position], 10, 64)
	check(err == nil, "not a number: "+os.Args[position])
	return value
}

func main() {
	if len(os.Args) == 1 {
		fmt.Println(runtime.Version())
		return
	}
	check(len(os.Args) == 9 && mechanisms[os.Args[1]] != nil && workloads[os.Args[2]] != nil,
		"this program is for condlab-bench to run")
	meter.readings = make(chan reading, 1)
	meter.began = time.Now()
	workloads[os.Args[2]](mechanisms[os.Args[1]], sizes{number(5), number(6), number(7), number(8)})
	start := readAfter(number(3))
	end := readAfter(number(4))
	fmt.Println(end[0]-start[0], end[1]-start[1], end[2]-start[2], end[3]-start[3])
}
