package adapters_test

import (
	"context"
	stdsql "database/sql"
	"os"
	"sync/atomic"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/schedule"
	"footnote/internal/testkit/chattest"
)

// These conversations are with the real agent too, and a clock that the test moves.
var (
	scheduling = []func(*stage){
		aScheduleRunsWithItsDatesMoved, anAlertSpeaksTwice, theModelRestatesASchedule, schedulesAreBounded, aBrokenSchedulePausesOnce,
		anOutageIsWaitedOut, aWithdrawnQueryPausesItsSchedule,
	}
	schedulingInCompany = []func(*stage){
		aButtonMakesASchedule, twoReplicasPostARunOnce, aScheduleHasItsOwnersPresentRights, schedulesAreListedPrivately,
	}
)

// A planner is a stage with schedules, whose clock starts on Wednesday 2024-06-05.
type planner struct {
	*stage
	model brain
	clock *atomic.Pointer[time.Time]
}

func (s *stage) useSchedules(replies map[string]fields) planner {
	p := planner{stage: s, clock: new(atomic.Pointer[time.Time])}
	p.setClock("2024-06-05 10:00")
	now := func() time.Time { return *p.clock.Load() }
	p.model = s.useAgent(agent.Options{Now: now}, replies)
	s.Config.Schedules = adapters.Schedules{
		Store: schedule.DeskIn(s.Config.Answers).Store, Runner: s.Config.Agent.(*agent.Agent),
		MinInterval: 15 * time.Minute, PerPerson: 2, Now: now, PollEvery: 20 * time.Millisecond,
	}
	s.Config.Answers = clockedLog{s.Config.Answers, now}
	return p
}

// A clockedLog dates answers by the test's clock.
type clockedLog struct {
	feedback.Store
	now func() time.Time
}

func (l clockedLog) Save(ctx context.Context, entry feedback.Entry) error {
	entry.At = l.now()
	return l.Store.Save(ctx, entry)
}

func (p planner) setClock(text string) {
	at, err := time.Parse("2006-01-02 15:04", text)
	flowtest.Must(p, err)
	p.clock.Store(&at)
}

// passTo moves the clock, and waits until all that is due has run.
func (p planner) passTo(text string) {
	p.Helper()
	p.setClock(text)
	chattest.Eventually(p, "nothing is due", func() bool {
		due, err := p.Config.Schedules.Store.DueSchedules(p.Context(), *p.clock.Load())
		return err == nil && len(due) == 0
	})
}

func (p planner) exec(statement string) {
	db, err := stdsql.Open("sqlite", p.model.path+"?_pragma=synchronous(off)&_pragma=busy_timeout(10000)")
	flowtest.Must(p, err)
	defer db.Close()
	_, err = db.ExecContext(p.Context(), statement)
	flowtest.Must(p, err)
}

func (p planner) stored() []schedule.Schedule {
	all, err := p.Config.Schedules.Store.Schedules(p.Context(), "")
	flowtest.Must(p, err)
	return all
}

func aScheduleRunsWithItsDatesMoved(s *stage) {
	p := s.useSchedules(nil)
	stop := s.start()
	s.ask(analyst, general, "total amount of orders last month")
	answer := s.Await("90.00 [1]")
	s.reply(analyst, "send me this on the first of the month")
	s.Await("Scheduled", "time zone UTC", "Next run: Monday 2024-07-01 09:00")
	p.passTo("2024-07-01 09:00")
	run := s.Await("5.00 [1]", "2024-06-01 to 2024-06-30", "Since last time, it is down 85.00 (94.4%), from 90.00", "the next for Thursday 2024-08-01")
	s.expect("the run's thread", run.Channel+run.Thread, answer.Channel+answer.Thread)

	// Of the runs that are missed, only the latest is made up.
	stop()
	p.exec("INSERT INTO orders VALUES (5, 1, '2024-09-30', 33), (6, 1, '2024-10-02', 1)")
	p.setClock("2024-10-03 12:00")
	s.start()
	s.Await("33.00 [1]", "This run is for Tuesday 2024-10-01 09:00 UTC")
	p.passTo("2024-10-03 12:01")
	s.expect("runs", s.Count("This run is for"), 2)
	s.expect("model calls", len(p.model.Requests()), 0)

	s.mention(analyst, chattest.Bot, "stop schedule "+p.stored()[0].ID)
	s.Await("Stopped the schedule")
	s.expect("schedules", len(p.stored()), 0)
}

func anAlertSpeaksTwice(s *stage) {
	p := s.useSchedules(nil)
	p.exec("INSERT INTO orders VALUES (5, 1, '2024-06-04', 1)")
	s.start()
	s.ask(analyst, general, "tell me when orders pass 2 a day")
	s.Await(": 1 [1]", "Alert set on number of orders", "is above 2 a day", "every 15 minutes")
	p.passTo("2024-06-05 10:15")
	p.exec("INSERT INTO orders VALUES (6, 1, '2024-06-05', 1), (7, 1, '2024-06-05', 1), (8, 1, '2024-06-05', 1)")
	p.passTo("2024-06-05 10:30")
	s.Await("Alert started", "3 so far today [1]")
	p.exec("INSERT INTO orders VALUES (9, 1, '2024-06-06', 1)")
	p.passTo("2024-06-06 10:00")
	p.passTo("2024-06-07 10:00")
	s.Await("Alert ended", "1 for")
	p.passTo("2024-06-07 10:15")
	s.expect("messages", s.Count("This run is for"), 2)
}

func theModelRestatesASchedule(s *stage) {
	p := s.useSchedules(map[string]fields{
		"Whose spending stands out?":      {"sql": biggest},
		"schick mir das jeden Freitag":    {"kind": "schedule", "sentence": "Fridays, I think", "then": fields{"kind": "schedule", "sentence": "send me this every Friday at 9:00"}},
		"I want that after each eclipse":  {"kind": "schedule"},
		"enough of those Friday messages": {"kind": "schedule", "sentence": "stop all my schedules"},
	})
	s.start()
	s.ask(analyst, general, "Whose spending stands out?")
	s.Await("Alder (790.00) is highest")
	s.mention(analyst, chattest.Bot, "schick mir das jeden Freitag")
	s.Await("Scheduled “Whose spending stands out?”", "every Friday at 09:00")
	calls := len(p.model.Requests())
	p.exec("INSERT INTO orders VALUES (5, 2, '2024-06-06', 41)")
	p.passTo("2024-06-07 09:00")
	s.Await("Since last time, Birch is up 41.00 (10%), from 410.00")
	s.expect("model calls", len(p.model.Requests()), calls)
	s.mention(analyst, chattest.Bot, "I want that after each eclipse")
	s.Await("I cannot schedule it that way")
	s.mention(analyst, chattest.Bot, "enough of those Friday messages")
	s.Await("You have 1 schedule")
	s.expect("schedules", len(p.stored()), 1)
	s.mention(analyst, chattest.Bot, "send me this every blue moon")
	s.Await("I could not tell when")
	s.mention(analyst, chattest.Bot, "every weekday")
	s.Await("Scheduled “Whose spending stands out?”", "every weekday")
}

func schedulesAreBounded(s *stage) {
	p := s.useSchedules(nil)
	s.start()
	s.whisper(analyst, "send me this every day")
	s.Await("no answer here to repeat")
	s.whisper(analyst, "how many orders are there?")
	for _, turn := range [][2]string{
		{"every 5 minutes", "the most often that I may run it is every 15 minutes"},
		{"every weekday", "Scheduled"}, {"every weekday", "Scheduled"}, {"every Sunday", "Scheduled"},
		{"every Saturday", "the limit of 2 schedules"}, {"stop sending me this", "You have 2 schedules"}, {"stop all my schedules", "Stopped"},
	} {
		s.whisper(analyst, turn[0])
		s.Await(turn[1])
	}
	s.expect("schedules", len(p.stored()), 0)
}

func aBrokenSchedulePausesOnce(s *stage) {
	p := s.useSchedules(nil)
	s.start()
	s.ask(analyst, general, "send me the number of orders every day")
	s.Await(": 4 [1]", "Scheduled")
	p.exec("ALTER TABLE orders RENAME TO purchases")
	p.passTo("2024-06-06 09:00")
	notice := s.Await("I have paused your schedule", "no longer runs")
	p.passTo("2024-06-08 09:00")
	s.expect("who is told", notice.OnlyFor, analyst)
	s.expect("notices", s.Count("paused"), 1)

	p.exec("ALTER TABLE purchases RENAME TO orders")
	s.whisper(analyst, "resume schedule "+p.stored()[0].ID)
	s.Await("Next run: Sunday 2024-06-09 09:00")
	p.passTo("2024-06-09 09:00")
	s.Await(": 4 [1]", "same as last time")
}

func anOutageIsWaitedOut(s *stage) {
	p := s.useSchedules(nil)
	s.start()
	s.ask(analyst, general, "send me the number of orders every day")
	s.Await("Scheduled")
	outage := func(times ...string) {
		flowtest.Must(s, os.Rename(p.model.path, p.model.path+".away"))
		for _, at := range times {
			p.passTo(at)
		}
		flowtest.Must(s, os.Rename(p.model.path+".away", p.model.path))
	}
	outage("2024-06-06 09:00", "2024-06-06 10:00")
	p.passTo("2024-06-06 11:00")
	s.Await(": 4 [1]", "This run is for Thursday 2024-06-06 09:00")
	s.expect("notices", s.Count("paused"), 0)
	outage("2024-06-07 09:00", "2024-06-07 12:00")
	s.Await("I have paused your schedule", "it has failed for 3 hours")
}

func aWithdrawnQueryPausesItsSchedule(s *stage) {
	p, verifier := s.useSchedules(nil), s.verifier()
	s.start()
	s.ask(verifier, general, "how many orders are there?")
	answer := s.Await(": 4 [1]")
	s.React(verifier, answer, "📌", true)
	s.Await("erified")
	s.ask(verifier, general, "send me how many orders are there every day")
	s.Await("✓ Verified query", "Scheduled")
	p.passTo("2024-06-06 09:00")
	s.Await("✓ Verified query", "This run is for")
	verified, err := s.Config.Answers.Verified(s.Context())
	flowtest.Must(s, err)
	_, err = feedback.Desk{Store: s.Config.Answers, Agent: s.Config.Agent}.Withdraw(s.Context(), access.Admin("cli"), verified[0].ID)
	flowtest.Must(s, err)
	p.passTo("2024-06-07 09:00")
	s.Await("I have paused your schedule", "withdrawn")
}

func aButtonMakesASchedule(s *stage) {
	p := s.useSchedules(nil)
	s.start()
	s.ask(analyst, general, "how many orders are there?")
	answer := s.Await(": 4 [1]")
	s.Click(colleague, answer, "Schedule")
	offer := s.Await("When should I send this?")
	s.Click(colleague, offer, "Every Monday")
	made := s.Await("Scheduled", "Next run: Monday 2024-06-10 09:00")
	s.expect("who sees the offer and the schedule", offer.OnlyFor+"/"+made.OnlyFor, colleague+"/")
	p.passTo("2024-06-10 09:00")
	run := s.Await("same as last time")
	s.expect("the run's place", run.Channel+run.Thread+run.OnlyFor, answer.Channel+answer.Thread)

	s.Click(analyst, run, "Stop")
	s.Await("is not yours")
	s.Click(manager, run, "Stop")
	s.Await("Stopped the schedule")
}

func twoReplicasPostARunOnce(s *stage) {
	p := s.useSchedules(nil)
	s.Inbox.Lease = shortLease
	s.start()
	s.start()
	s.ask(analyst, general, "send me the number of orders every day")
	s.Await("Scheduled")
	s.settle()
	for n, day := range []string{"06", "07", "08"} {
		s.LoseReplies(n % 2)
		p.passTo("2024-06-" + day + " 09:00")
		s.expect("runs", s.Count("This run is for"), n+1)
	}
}

func aScheduleHasItsOwnersPresentRights(s *stage) {
	p := s.useSchedules(map[string]fields{"whose papers are on file": {"sql": "SELECT name, ssn FROM accounts WHERE ssn IS NOT NULL"}})
	s.start()
	s.ask(manager, general, "send me whose papers are on file every day")
	s.Await("111-22-3333", "Scheduled")
	p.passTo("2024-06-06 09:00")
	s.Await("111-22-3333", "This run is for")
	s.nobodyElseSees(manager, "111-22")

	s.SetManagers()
	p.passTo("2024-06-07 09:00")
	s.Await("I have paused your schedule")
	s.expect("messages with closed rows", s.Count("111-22"), 2)
}

func schedulesAreListedPrivately(s *stage) {
	s.useSchedules(nil)
	s.start()
	s.whisper(analyst, "send me the number of accounts every day")
	s.Await("Scheduled")
	s.ask(analyst, general, "my schedules")
	s.Await("You have 1 schedule", "number of accounts")
	s.Command(analyst, general, "my schedules")
	s.Await("You have 1 schedule")
	s.ask(colleague, general, "my schedules")
	s.Await("You have no schedules")
	s.nobodyElseSees(analyst, "number of accounts")
}
