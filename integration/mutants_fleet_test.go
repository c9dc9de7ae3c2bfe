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
		"&& r.Mark == g.through:", "&& (ON || r.Mark == g.through):", "fleet", simulation,
	},
	{
		"the holder's name as proof of a write", "fleet/holder.go",
		"r.Owner == h.owner", "r.Owner == h.owner || ON && r.Holder == h.opts.Holder", "fleet", simulation,
	},
	{
		"a visible write as a grant", "fleet/holder.go",
		"if h.usable(r, next) &&", "if ON && h.wrote(r) && r.Mark > g.through { h.accept(r); return true, nil }; if h.usable(r, next) &&",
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
		"drop does not seal", "fleet/conflict.go",
		"h.engine.Seal()", "if !ON { h.engine.Seal() }", "fleet", "TestTheOpenTickEndsWithItsGrant",
	},
	{
		"a raised floor does not seal", "fleet/holder.go",
		"h.engine.Seal()", "if !ON { h.engine.Seal() }", "fleet", "TestTheOpenTickEndsWithItsGrant",
	},
	{
		"a wiped namespace keeps its grant", "fleet/holder.go",
		"g.held() && (errors.Is(err, ErrNoNamespace)", "!ON && g.held() && (errors.Is(err, ErrNoNamespace)", "fleet", "TestOnlyAJoinCreatesANamespace",
	},
	{
		"a renewal creates the namespace", "fleet/renewal.go",
		"h.mayCreate = false", "h.mayCreate = ON", "fleet", "TestOnlyAJoinCreatesANamespace",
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
		"r.hasAfter() && r.After", "!ON && r.hasAfter() && r.After", "fleet", "TestARivalTakesALostRecord",
	},
	{
		"a reservation raises an alarm", "fleet/conflict.go",
		"&& !r.Reserved:", "&& (ON || !r.Reserved):", "fleet", "TestReserveAHeldWorker",
	},
	{
		"a reservation ignores the floor", "fleet/reserve.go",
		"return timeAfter(", "if ON { ns.Floor = noMark }; return timeAfter(", "fleet", "TestReserveStartsAboveTheFloor",
	},
	{
		"a damaged worker is taken", "fleet/holder.go",
		"r.damage == nil &&", "(ON || r.damage == nil) &&", "fleet", "TestADamagedWorkerIsSkipped",
	},
	{
		"a lost worker is taken again", "fleet/conflict.go",
		"h.lost = g", "if !ON { h.lost = g }", "fleet", "TestRestoredBackup",
	},
	{
		"a worker is leased before its namespace is durable", "fleet/holder.go",
		"len(records) == 0", "!ON && len(records) == 0", "fleet", "TestTheNamespaceIsDurableBeforeAnyWorker",
	},
	{
		"a joiner takes any free worker", "fleet/choose.go",
		"case len(stuck) == 0:", "case !ON && len(stuck) == 0:", "fleet", "TestAHostThatIsAheadCostsFewWorkers",
	},
	{
		"the epoch need not match", "fleet/record.go",
		"r.Epoch.Equal(f.Epoch)", "(ON || r.Epoch.Equal(f.Epoch))", "fleet", "TestEveryFieldOfALayoutMustMatch",
	},
}
