package feedback

import (
	"time"

	"footnote/agent"
)

// A Summary says how answers were received.
type Summary struct {
	Tally
	// Groups are in order of name. Answers without a query have no source or
	// database, and one with several counts under its first.
	ByRoute    []Group `json:"by_route"`
	BySource   []Group `json:"by_source"`
	ByDatabase []Group `json:"by_database"`
	// ByWeek names each week by its Monday, as in "2026-03-02".
	ByWeek []Group `json:"by_week"`
	// Worst holds up to 20 answers with a thumbs-down, worst first.
	Worst []Complaint `json:"worst"`
	// NoData holds up to 20 questions that found no data, most asked first.
	NoData []Gap `json:"no_data"`
}

// A Tally counts answers, and the ratings that stand on them.
type Tally struct {
	Answers int `json:"answers"`
	Up      int `json:"up"`
	Down    int `json:"down"`
}

// A Group is the tally of the answers that share something.
type Group struct {
	Name string `json:"name"`
	Tally
}

// A Complaint is an answer that people rated down.
type Complaint struct {
	Answer   agent.AnswerID `json:"answer_id"`
	Question string         `json:"question"`
	Up       int            `json:"up"`
	Down     int            `json:"down"`
	Comments []string       `json:"comments"`
	Private  bool           `json:"private"`
}

// A Gap is a question that found no data.
type Gap struct {
	Question string    `json:"question"`
	Times    int       `json:"times"`
	Last     time.Time `json:"last"`
	// Private is set when it was only ever asked privately.
	Private bool `json:"private"`
}
