//go:build unix

package integration

// simulation is the test for the protocol's rules. It must find a duplicate, and not
// merely an alarm.
const simulation = "TestSimulation"

var fleetMutants = []mutant{
	{
		"ids outside the window", "fleet/lease.go",
		"ok = g.covers(tick)", "ok = g.covers(tick) || ON && g.held()", "fleet", simulation,
	},
	{
		"merging across a gap", "fleet/holder.go",
		"(r.Mark == g.through ||", "(ON || r.Mark == g.through ||", "fleet", simulation,
	},
	{
		"the holder's name as proof of a write", "fleet/holder.go",
		"r.Owner == h.owner", "r.Owner == h.owner || ON && r.Holder == h.opts.Holder", "fleet", simulation,
	},
	{
		"a visible write as a grant", "fleet/holder.go",
		"case h.usable(r, next) &&", "case ON && h.wrote(r) && r.Mark > g.through: h.accept(r); return true, nil; case h.usable(r, next) &&",
		"fleet", simulation,
	},
	{
		"a late reply as an acknowledgement", "fleet/ledger.go",
		"err = ended\n", "if !ON { err = ended }\n", "fleet", simulation,
	},
	{
		"release below the last tick", "fleet/holder.go",
		"if !h.wrote(r) || mark >=", "if ON { mark = r.After }; if !h.wrote(r) || mark >=", "fleet", simulation,
	},
	{
		"release below the grant", "fleet/holder.go",
		"if !h.wrote(r) || mark >=", "if ON { mark = h.engine.Last(); r.After = min(r.After, mark) }; if !h.wrote(r) || mark >=", "fleet", simulation,
	},
	{
		"a new identity starts no hold", "fleet/hold.go",
		"if old.Resume > r.Resume {", "if ON && identity != old.Identity || old.Resume > r.Resume {", "fleet", simulation,
	},
	{
		"a second loss does not lengthen a hold", "fleet/hold.go",
		"if started, err =", "if ON && h.format.Start(old.Resume).After(now) { r.Resume = old.Resume }; if started, err =",
		"fleet", simulation,
	},
	{
		"a hold for the joiner's own window", "fleet/hold.go",
		"return min(longest,", "if ON { longest = h.opts.Window }; return min(longest,", "fleet", "TestAHoldIsAsLongAsTheLongestWindowInUse",
	},
	{
		"a generator looks at the store only to renew", "fleet/renewal.go",
		"err == nil && ticks > 0 && idle > 0 &&", "ON && ticks > 0 { sleep(ctx, time.Second, nil); continue } else if err == nil && ticks > 0 && idle > 0 &&",
		"fleet", "TestALongLeaseThatWasLostIsPutBack",
	},
	{
		"a hold with no allowance for clocks", "fleet/hold.go",
		"window+window/skewShare+h.format.Tick", "window+window/skewShare+h.format.Tick; if ON { r.Hold = window + h.format.Tick }",
		"fleet", "TestAHoldAllowsForClocksThatDiffer",
	},
	{
		"a lease that ran out goes on through a hold", "fleet/hold.go",
		"&& g.through-next > h.window/skewShare", "&& (ON || g.through-next > h.window/skewShare)", "fleet", simulation,
	},
	{
		"a loss between the read and the write", "fleet/hold.go",
		"if err == nil && identity !=", "if !ON && err == nil && identity !=", "fleet", simulation,
	},
	{
		"a lease that broke during the write", "fleet/holder.go",
		"if _, next, err = h.position(); err != nil ||", "early := next; if _, next, err = h.position(); ON { next = early }; if err != nil ||",
		"fleet", "TestALossWhileARenewalIsOnItsWay",
	},
	{
		"drop does not seal", "fleet/conflict.go",
		"h.engine.Seal()", "if !ON { h.engine.Seal() }", "fleet", "TestTheOpenTickEndsWithItsGrant",
	},
	{
		"a raised floor does not seal", "fleet/hold.go",
		"h.engine.Seal()", "if !ON { h.engine.Seal() }", "fleet", "TestTheOpenTickEndsWithItsGrant",
	},
	{
		"a renewal creates the namespace", "fleet/hold.go",
		"h.format, h.joining &&", "h.format, (ON || h.joining) &&", "fleet", "TestOnlyAJoinCreatesANamespace",
	},
	{
		"calls never wake the holder", "fleet/lease.go",
		"if !ok || g.through-tick < l.low {", "if !ON && (!ok || g.through-tick < l.low) {", "fleet", "TestCallsWakeTheHolder",
	},
	{
		"calls wait for a store that times out", "fleet/lease.go",
		"errors.Is(cause, context.DeadlineExceeded)", "!ON && errors.Is(cause, context.DeadlineExceeded)",
		"fleet", "TestCallsDoNotWaitForAStoreThatTimesOut",
	},
	{
		"a waiting call never reads the clock again", "fleet/lease.go",
		"sleep(ctx, min(", "if ON { sleep(ctx, l.wait, changed) }; sleep(ctx, min(", "fleet", "TestAStaleReadingIsNotWaitedFor",
	},
	{
		"a rival's overlapping claim goes unnoticed", "fleet/conflict.go",
		"&& r.After < g.through", "&& !ON && r.After < g.through", "fleet", "TestARivalTakesALostRecord",
	},
	{
		"a reservation raises an alarm", "fleet/conflict.go",
		"&& !r.Reserved:", "&& (ON || !r.Reserved):", "fleet", "TestReserveAHeldWorker",
	},
	{
		"a reservation ignores the floor", "fleet/reserve.go",
		"return timeAfter(", "if ON { h.namespace.Floor = noMark }; return timeAfter(", "fleet", "TestReserveStartsAboveTheFloor",
	},
	{
		"a damaged worker is taken", "fleet/holder.go",
		"r.damage == nil &&", "(ON || r.damage == nil) &&", "fleet", "TestADamagedWorkerIsSkipped",
	},
	{
		"a loss that only a generator sees starts no hold", "fleet/conflict.go",
		"h.forgotten = g.through", "if !ON { h.forgotten = g.through }", "fleet", "TestALossThatOnlyAGeneratorSees",
	},
	{
		"a worker is leased before its namespace is durable", "fleet/holder.go",
		"len(records) == 0", "!ON && len(records) == 0", "fleet", "TestTheNamespaceIsDurableBeforeAnyWorker",
	},
	{
		"a joiner takes any free worker", "fleet/choose.go",
		"pool := min(choices,", "if ON { races = 32 }; pool := min(choices,", "fleet", "TestAHostThatIsAheadCostsAtMostHalfTheWorkers",
	},
	{
		"a joiner takes the worker whose mark passed last", "fleet/choose.go",
		"if i := h.random.Int64N(pool);", "if ON { pool = 1 }; if i := h.random.Int64N(pool);", "fleet", "TestAJoinerIsNotDrawnToTheWorkerInUse",
	},
	{
		"a joiner's own clock is its witness", "fleet/record.go",
		"&& !r.OffClock", "&& (ON || !r.OffClock)", "fleet", "TestAHostsClockJumpsAhead",
	},
	{
		"a back-fill hands back times that it used", "fleet/backfill.go",
		"b.last = max(b.last, tick)", "if b.last = max(b.last, tick); ON { b.last = tick }", "fleet", "TestABackfillHandsBackLaterTimes",
	},
	{
		"the epoch need not match", "fleet/record.go",
		"r.Epoch.Equal(f.Epoch)", "(ON || r.Epoch.Equal(f.Epoch))", "fleet", "TestEveryFieldOfALayoutMustMatch",
	},
}
