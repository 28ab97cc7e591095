package store

import (
	"strconv"
	"testing"
)

func TestKeyFilterNeverDeniesARow(t *testing.T) {
	const rows = 10_000
	var f keyFilter
	for id := ID(1); id <= rows; id++ {
		if f.add(strconv.Itoa(int(id)), id); !f.mayHold("1", id) {
			t.Fatalf("the first row is denied among %d", id)
		}
	}
	doubts := 0
	for n := 1; n <= rows; n++ {
		if !f.mayHold(strconv.Itoa(n), rows) {
			t.Fatalf("row %d is denied", n)
		}
		if f.mayHold("new"+strconv.Itoa(n), rows) {
			doubts++
		}
	}
	if doubts > rows/100 {
		t.Errorf("%d new keys need a look-up", doubts)
	}

	if !f.mayHold("another process's", rows+1) {
		t.Error("a row that the filter never saw is denied")
	}
	if f.add("ours", rows+2); !f.mayHold("another process's", rows+2) {
		t.Error("the filter took itself for whole again")
	}
}
