package adapters_test

import (
	"strings"

	"footnote/feedback"
	"footnote/internal/testkit/chattest"
)

// alone are conversations between the bot and one person.
var alone = []func(*stage){
	anAnswerIsMadeForReading, everyMarkerHasItsSource, missingDataComesWithSuggestions, aModelFailureGetsOneNotice,
	aLongListIsWholeOrAttached, aLongAnswerArrives, aHugeQuestionIsRefused, aPanicGetsAnApology,
	ratingsAreStoredAndUndone, buttonsShowTheWorking, thinkHarderAsksTheModel,
	followUpsAreTakenInOrder, aClickANumberOrWordsResume, aNewQuestionDropsTheOld, twoRoundsAtMost, aChoiceOutlastsARestart,
	helpListsSourcesAndExamples, tooManyQuestionsMustWait, theDailyBudgetEnds, aQuestionShowsItsStatusAndStops,
}

func anAnswerIsMadeForReading(s *stage) {
	s.Config.Charts = true
	s.start()
	s.ask(analyst, general, "sales < 5 & more")
	m := s.Await("Rock leads sales < 5 & more [1].", "$1,826.65", "$382.10", "82.7%", "2019", "[1] shop: all sales of 2019", "it names a table of shop")
	s.expect("the sentence comes first", strings.HasPrefix(m.Text, "Rock leads"), true)
	s.expect("thread", m.Thread, s.thread)
	if !s.atTerminal() {
		picture, shown := s.File("chart.png")
		s.expect("chart", strings.HasPrefix(picture, "\x89PNG") && shown.ID == m.ID, true)
		s.Until("thumbs", func(m chattest.Message) bool { return strings.Join(m.Reactions, "") == "👍👎" })
	}
	s.expect("messages", len(s.All()), 1)
}

func everyMarkerHasItsSource(s *stage) {
	s.start()
	s.ask(analyst, general, "what does the report say?")
	s.Await("4.8% [1]", "led [2]", "[1] market.pdf, page 2", "Revenue grew 4.8%.", "[2] market.pdf, page 9", "Streaming was 69% of it.")
}

func missingDataComesWithSuggestions(s *stage) {
	s.start()
	s.ask(analyst, general, "Who painted our lobby?")
	s.Await("That is not in the data.", "sales by genre")
}

func aModelFailureGetsOneNotice(s *stage) {
	s.start()
	s.ask(analyst, general, "over quota")
	s.Await("quota is used up")
	s.settle()
	s.expect("messages", len(s.All()), 2)
}

func aLongListIsWholeOrAttached(s *stage) {
	s.start()
	s.ask(analyst, general, "List all 60 suppliers")
	if m := s.Await("There are 60 suppliers"); !strings.Contains(m.Text, "Supplier 60") {
		rows, _ := s.File("result-1.csv")
		s.expect("the cut is stated", strings.Contains(m.Text, "of 60 rows"), true)
		s.expect("rows attached", strings.Count(rows, "Supplier "), 60)
	}
}

func aLongAnswerArrives(s *stage) {
	s.start()
	s.ask(analyst, general, "write an essay")
	text := s.Await("It begins.", "[1] shop").Text
	if !strings.Contains(text, "It ends") {
		s.expect("the cut is stated", strings.Contains(text, "attached"), true)
		text, _ = s.File("message.txt")
	}
	s.expect("sentences", strings.Count(text, "Words go on & on."), 500)
}

func aHugeQuestionIsRefused(s *stage) {
	s.start()
	s.ask(analyst, general, strings.Repeat("é", 30_000))
	s.Await("30,000 characters", "4,000")
	s.expect("questions", len(s.Agent.Asked()), 0)
}

func aPanicGetsAnApology(s *stage) {
	s.start()
	s.ask(analyst, general, "panic")
	s.Await("something went wrong")
	s.settle()
	s.expect("messages", len(s.All()), 2)
}

func ratingsAreStoredAndUndone(s *stage) {
	s.start()
	s.ask(analyst, general, "costly sales")
	m, id := s.Await("Rock leads"), s.LastID()
	s.React(analyst, m, "👍🏽", true)
	s.AwaitRatings(id, feedback.Up)
	s.React(analyst, m, "👍🏽", false)
	s.AwaitRatings(id)
	s.React(analyst, m, "👎", true)
	s.AwaitRatings(id, feedback.Down)

	entry, err := s.Config.Answers.Entry(s.Context(), id)
	s.expect("logged", []any{err, entry.Asked, entry.Answer.Usage.CostUSD, len(entry.Answer.Trace)}, []any{nil, "costly sales", 0.0002, 2})
}

func buttonsShowTheWorking(s *stage) {
	s.start()
	s.ask(analyst, general, "sales")
	m := s.Await("Rock leads")
	s.Click(analyst, m, "SQL")
	s.Await("SELECT genre FROM sales")
	s.Click(analyst, m, "Why")
	s.expect("a failed attempt is shown", strings.Contains(s.Await("Route: sql", "0 model calls").Text, "secret"), false)
	s.Click(analyst, m, "CSV")
	rows, _ := s.File("result-1.csv")
	s.Await("the first 500 rows")
	s.expect("CSV", []any{strings.Count(rows, "\n"), strings.Contains(rows, "\n'=1+1\n")}, []any{501, true})
	for _, text := range []string{"SELECT genre", "Route: sql", "Supplier 500"} {
		s.nobodyElseSees(analyst, text)
	}
}

func thinkHarderAsksTheModel(s *stage) {
	s.start()
	s.ask(analyst, general, "sales")
	s.Click(analyst, s.Await("Rock leads"), "Think")
	m := s.Await("The model says: Rock leads sales")
	s.nobodyElseSees(analyst, "The model says")
	s.expect("the answer in doubt", s.lastQuestion().Earlier.Text, "Rock leads sales [1].")
	for _, button := range m.Buttons {
		s.expect("offered again", button.Label == "Think harder", false)
	}
}

func followUpsAreTakenInOrder(s *stage) {
	s.start()
	s.ask(analyst, general, "slowly sales by month")
	if !s.atTerminal() {
		s.Await("Looking into it") // a sign of work comes at once
	}
	s.reply(analyst, "and for Spain?")
	s.Agent.Release <- struct{}{}
	s.reply(analyst, "and in 2024?")
	s.expect("the whole question is shown", strings.HasPrefix(s.Await("leads sales by month for Spain [1]").Text, "sales by month for Spain\n"), true)
	s.expect("thread", s.Await("leads sales by month for Spain in 2024").Thread, s.thread)
	s.expect("history", s.lastQuestion().History[1], "{sales by month for Spain shop SELECT genre FROM sales}")
}

func aClickANumberOrWordsResume(s *stage) {
	s.start()
	s.ask(analyst, general, "best customers")
	s.Click(analyst, s.Await("What does best mean?", "1. by spend", "2. by orders"), "by orders")
	s.Await("Rock leads best customers", "Read best as by orders")

	s.ask(analyst, general, "recent customers")
	s.Await("What does recent mean?")
	s.reply(analyst, "7")
	s.Await("from 1 to 2")
	s.reply(analyst, "1")
	s.Await("Rock leads recent customers", "Read recent as by spend")

	s.ask(analyst, general, "large customers")
	s.Await("What does large mean?")
	s.reply(analyst, "over 50 staff")
	s.Await("Rock leads large customers", "Read large as over 50 staff")
	for _, m := range s.All() {
		s.expect("a settled question keeps its buttons", strings.HasPrefix(m.Text, "What does") && len(m.Buttons) > 0, false)
	}
}

func aNewQuestionDropsTheOld(s *stage) {
	s.start()
	s.ask(analyst, general, "best customers")
	asked := s.Await("What does best mean?")
	s.reply(analyst, "How many tracks are there?")
	s.Await("Rock leads How many tracks")
	s.Click(analyst, asked, "by spend")
	s.settle()
	s.expect("resumed", s.Count("Read best"), 0)
}

func twoRoundsAtMost(s *stage) {
	s.start()
	s.ask(analyst, general, "best recent large customers")
	s.Click(analyst, s.Await("What does best mean?"), "by orders")
	s.Click(analyst, s.Await("What does recent mean?"), "by spend")
	s.Await("Read best as by orders", "Read recent as by spend", "I assumed that large")
}

func aChoiceOutlastsARestart(s *stage) {
	stop := s.start()
	s.ask(analyst, general, "best customers")
	s.Click(analyst, s.Await("What does best mean?"), "by orders")
	s.Await("Read best as by orders")
	stop()

	s.start()
	s.ask(analyst, general, "best artists")
	s.Await("Rock leads best artists", "Your choice for “best”: by orders", "reset")
	s.Command(analyst, general, "reset")
	s.Await("I have forgotten")
	s.ask(analyst, general, "best albums")
	s.Await("What does best mean?")
}

func helpListsSourcesAndExamples(s *stage) {
	s.start()
	s.ask(analyst, general, "What can I ask?")
	s.Await("shop (database)", "• sales by genre", "reports (documents)", "market.pdf")
	s.Command(analyst, general, "sources")
	s.expect("reader", s.Await("2 sources", "sales, suppliers").OnlyFor, analyst)
	s.expect("closed sources shown, and questions", []int{s.Count("payroll"), len(s.Agent.Asked())}, []int{0, 0})
}

func tooManyQuestionsMustWait(s *stage) {
	s.Config.Limits.QuestionsPerMinute = 1
	s.start()
	s.ask(analyst, general, "sales")
	s.Await("Rock leads")
	s.ask(analyst, general, "more sales")
	s.Await("limit of 1 question a minute", "try again in", "second")
	s.expect("questions", len(s.Agent.Asked()), 1)
	if !s.atTerminal() {
		s.ask(colleague, general, "other sales")
		s.Await("Rock leads other sales")
	}
}

func theDailyBudgetEnds(s *stage) {
	s.Config.Limits.TokensPerPerson, s.Config.Limits.TokensPerDay = 1000, 2000
	s.start()
	s.ask(analyst, general, "costly sales")
	s.Await("The model says")
	s.ask(analyst, general, "costly sales again")
	s.Await("Your budget of 1,000 model tokens a day", "after midnight UTC")
	s.ask(analyst, general, "plain sales")
	s.Await("Rock leads plain sales")
	if !s.atTerminal() {
		s.ask(colleague, general, "costly sales")
		s.Await("The model says")
		s.ask(manager, general, "costly sales")
		s.Await("The team's budget of 2,000")
	}
}
