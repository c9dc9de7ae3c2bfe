//go:build !purego

package sysclock

import "testing"

func TestMemo(t *testing.T) {
	const cycles, cpu = 5e9, 3
	var m memo
	if m.holds(stampOf(0, 0)) {
		t.Error("an empty memo is trusted")
	}
	m.refresh(stampOf(cycles, cpu), func() int64 { return 7_959 })
	for name, c := range map[string]struct {
		stamp uint64
		want  bool
	}{
		"soon after":     {stampOf(cycles+maxCycles-1, cpu), true},
		"later":          {stampOf(cycles+maxCycles, cpu), false},
		"a jump back":    {stampOf(cycles-1, cpu), false},
		"another CPU":    {stampOf(cycles+1, cpu+uint64(len(memos))), false},
		"a jump forward": {stampOf(cycles+1<<32, cpu), false},
	} {
		if m.holds(c.stamp) != c.want || m.milli.Load() != 7 {
			t.Errorf("%s: the memo of millisecond %d is trusted: %v", name, m.milli.Load(), !c.want)
		}
	}

	late := stampOf(2*cycles, cpu)
	if got := m.refresh(late, func() int64 { return 8_960 }); got != 8 || m.holds(late) {
		t.Errorf("a reading near the end of millisecond %d was remembered", got)
	}

	// A slow goroutine must not overwrite a reading that was taken after its own.
	m.refresh(late, func() int64 {
		m.refresh(late+1e7, func() int64 { return 12_000 })
		return 9_000
	})
	if got := m.milli.Load(); got != 12 {
		t.Errorf("the memo holds millisecond %d, want 12", got)
	}
}
