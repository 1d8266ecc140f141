package main

import (
	"strings"
	"testing"
)

func TestSchedulesFromTheCommandLine(t *testing.T) {
	f := newFolder(t, "time_zone: Asia/Tokyo\nschedules: {min_interval: 1m}")
	_, out, _ := f.run("how many customers are there\nsend me this every Monday at 9\n/schedules\n", "chat")
	f.holds(out, "Runs every Monday at 09:00, time zone Asia/Tokyo. Next run: Monday", "You have 1 schedule")
	_, out, _ = f.run("", "schedules", "--json")
	f.holds(out, `"question":"how many customers are there"`, `T09:00:00+09:00"`)
	_, out, _ = f.run("", "schedules")
	id, _, _ := strings.Cut(out, " ")

	status, out, errs := f.run("", "schedules", "stop", "unknown", id)
	f.holds(out+errs, "Stopped "+id, `"unknown": there is no such schedule`)
	if _, out, _ = f.run("", "schedules"); status != 1 || out != "" {
		t.Errorf("the status was %d, and the list is %q", status, out)
	}
}
