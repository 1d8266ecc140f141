package web

import (
	"encoding/json"
	"testing"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/internal/schedule"
)

// runNow makes a schedule due, runs it, and returns it as it then stands.
func (s *site) runNow(id string) schedule.Schedule {
	store := s.schedules.Store
	due, err := store.Schedule(s.Context(), id)
	flowtest.Must(s, err)
	due.NextRun = time.Now()
	flowtest.Must(s, store.UpdateSchedule(s.Context(), due))
	place := adapters.Place{Channel: due.Place.Channel, Thread: due.Place.Thread, Direct: true}
	flowtest.Must(s, s.flow.RunDue(s.Context(), adapters.Event{Platform: platform, Person: due.Place.Channel, Place: place}))
	ran, err := store.Schedule(s.Context(), id)
	flowtest.Must(s, err)
	return ran
}

func (r reply) id() string {
	var body struct{ ID string }
	flowtest.Must(r, json.Unmarshal([]byte(r.body), &body))
	return body.ID
}

func TestSchedulesOverHTTP(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.request(analyst, "GET /schedules", "").expect(200, `{"schedules":[]}`)
	route := "POST /answers/" + s.request(analyst, "POST /query", `{"question": "`+byGenre+`", "conversation": "c"}`).expect(200).id() + "/schedule"
	s.request(colleague, route, `{"when": "weekly"}`).expect(404)
	s.request(analyst, route, `{"when": "now and then"}`).expect(400, "every weekday")
	s.request(analyst, route, `{"when": "every minute"}`).expect(409, "every 15 minutes")
	id := s.request(analyst, route, `{"when": "Mondays at 9:30 Asia/Tokyo"}`).expect(200, `"when":"every Monday at 09:30"`, `T09:30:00+09:00"`).id()
	s.request(analyst, "POST /query", `{"question": "tell me when it passes 1m", "conversation": "c"}`).expect(200, "Alert set", "Schedules page")

	s.request(analyst, "GET /answers/"+string(s.runNow(id).LastAnswer), "").expect(200, "same as last time", `"model_calls":0`)
	s.request(admin, "GET /schedules", "").expect(200, id, `"condition":"is above 1,000,000"`, "last_answer")
	s.request(colleague, "GET /schedules", "").expect(200, `{"schedules":[]}`)
	s.request(colleague, "POST /schedules/"+id+"/resume", "").expect(404)
	s.request(colleague, "DELETE /schedules/"+id, "").expect(404)
	s.request(analyst, "POST /schedules/"+id+"/resume", "").expect(200, id)
	s.request(admin, "DELETE /schedules/"+id, "").expect(200, id)
	s.request(analyst, "DELETE /schedules/"+id, "").expect(404)
}

func (b *tab) scheduling() {
	b.open("/#token=" + analyst)
	b.say(bySupplier, trap)
	b.press("button", "Schedule")
	b.enter("When?", "every weekday at 8")
	b.sees("[role=status]", "Runs every weekday at 08:00, time zone UTC. Next run")
	all, err := b.schedules.Store.Schedules(b.Context(), "")
	flowtest.Must(b, err)
	b.runNow(all[0].ID)

	b.open("/scheduled")
	b.sees("h2", bySupplier)
	b.press("button", "Latest answer")
	b.sees("li", "same as last time")
	b.until("!document.querySelector('main img')")
	b.inspect("schedules")
	b.press("button", "Stop")
	b.sees("p", "There are none")
}
