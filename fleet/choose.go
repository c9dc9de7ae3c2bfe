package fleet

import (
	"slices"
	"time"
)

// minPool is the fewest workers that a joiner chooses among, if there are as many.
// Choosing among all 65,536 of a wide layout would in time leave a record for each,
// and every join reads them all.
const minPool = 1024

// choose returns the record of a random worker that is free from the tick next on.
func (h *holder) choose(records map[int]workerRecord, next int64) (workerRecord, error) {
	marks := make(map[int]int64, len(records))
	for worker, r := range records {
		marks[worker] = r.Mark
	}
	if h.lost.held() {
		marks[h.lost.worker] = max(marks[h.lost.worker], h.lost.through)
	}
	var taken []int
	soonest := h.format.MaxTick()
	for worker, mark := range marks {
		if mark >= next {
			taken, soonest = append(taken, worker), min(soonest, mark)
		}
	}
	workers := int64(h.format.MaxWorker()) + 1
	switch {
	case int64(len(taken)) == workers:
		return workerRecord{}, h.noWorker("all are taken", max(soonest, h.floor))
	case h.floor >= next:
		return workerRecord{}, h.noWorker("the namespace's floor is ahead of the clock", h.floor)
	}

	pool := min(workers, max(minPool, 2*int64(len(taken))))
	taken = slices.DeleteFunc(taken, func(worker int) bool { return int64(worker) >= pool })
	slices.Sort(taken)
	worker := int(h.random.Int64N(pool - int64(len(taken))))
	for _, t := range taken { // count past the taken ones
		if t <= worker {
			worker++
		}
	}
	if r, ok := records[worker]; ok {
		return r, nil
	}
	return absentWorker(worker), nil
}

func (h *holder) noWorker(why string, mark int64) error {
	at := timeAfter(h.format, mark)
	return h.ledger.errorf(ErrNoWorker, "%s; the first of %d comes free in %v, at %s, unless it is renewed",
		why, int64(h.format.MaxWorker())+1, at.Sub(h.engine.Now()).Round(time.Millisecond), at.Format(time.RFC3339Nano))
}
