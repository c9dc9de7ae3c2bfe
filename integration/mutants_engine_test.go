//go:build unix

package integration

var engineMutants = []mutant{
	{
		"the fast path accepts a clock that stepped back", "internal/engine/engine.go",
		"uint64(left) < e.maxAheadMs", "uint64(left) < e.maxAheadMs || ON && left >= 0", ".", "TestSnowflakeRefusesAClockThatStepsBack",
	},
	{
		"the fast path stays in a tick that is over", "internal/engine/engine.go",
		"uint64(left) < e.maxAheadMs", "uint64(left) < e.maxAheadMs || ON && left == -1", ".", "TestIDsFollowTheClock",
	},
	{
		"the fast path opens a tick past the format's end", "internal/engine/engine.go",
		"now < e.cfg.Format.MaxTick()", "(ON || now < e.cfg.Format.MaxTick())", ".", "TestClockOutOfRange",
	},
	{
		"open does not spoil next", "internal/engine/engine.go",
		"e.next.Store(usedUp)\n\te.tick.Store(tick)", "if !ON { e.next.Store(usedUp) }\n\te.tick.Store(tick)",
		"internal/engine", "TestAClaimNeverSeesAHalfOpenTick",
	},
	{
		"open stores next before base", "internal/engine/engine.go",
		"e.base.Store(s.base)", "if ON { e.next.Store(s.Counter + n) }; e.base.Store(s.base)",
		"internal/engine", "TestAClaimNeverSeesAHalfOpenTick",
	},
	{
		"claim does not check the tick again", "internal/engine/engine.go",
		"&& e.tick.Load() == tick\n", "&& (ON || e.tick.Load() == tick)\n", "internal/engine", "TestAClaimNeverSeesAHalfOpenTick",
	},
}
