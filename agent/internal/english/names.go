package english

import (
	"regexp"
	"strings"
)

// This file holds the words of column and table names.

// Words that say what a column is for.
var (
	IdentifierWords = NewSet("id key code uuid guid sku zip zipcode postcode")
	NumberingWords  = NewSet("number no")
	LabelWords      = NewSet("name title label subject")
	EventDateWords  = NewSet("date time timestamp datetime ts day created placed occurred event utc")
	EpochWords      = NewSet("epoch unix date time timestamp ts")
	// OtherDateWords say when something else happened to a row.
	OtherDateWords = NewSet(`birth born dob updated modified deleted changed end ended expiry expires due closed cancelled canceled last left until
		ship shipped delivery delivered resolved terminated termination returned`)
	MoneyWords    = NewSet("revenue sales price cost spend spent profit income salary fee fees balance earnings payment budget expense refund")
	CountWords    = NewSet("count number quantity units rank share ratio rate growth percent days")
	AdditiveWords = NewSet("revenue sales spend profit income amount total quantity units earnings expenses cost mrr arr")
	// StartWords and EndWords name the bounds of something that lasts, and SettledWords what follows an event.
	StartWords    = NewSet("start begin hire effective activated")
	EndWords      = NewSet("end until churned terminated termination left")
	SettledWords  = NewSet("paid refunded completed")
	BirthWords    = NewSet("birth born dob")
	LoadDateWords = NewSet("updated modified loaded synced refreshed ingested extracted")
)

// Words that say whether amounts can be added up.
var (
	CurrencyWords  = NewSet("currency ccy curr")
	CodeWords      = NewSet("code id iso")
	ConvertedWords = NewSet("base home reporting converted normalized")
	AmountWords    = NewSet("value total subtotal gross net tax discount commission charge paid cents")
	RateWords      = NewSet("rate fx exchange")
	StatusWords    = NewSet("status state")
	// PostgreSQL folds txAmount to txamount, which leaves only its ending to go by.
	MoneyEnding    = regexp.MustCompile(`(amount|price|revenue|balance)$`)
	CurrencyEnding = regexp.MustCompile(`(currency|ccy)(code)?$`)
	// VoidStatuses are the statuses of what did not happen, or was undone.
	VoidStatuses = NewSet(`cancelled canceled void voided fail failed failure refunded reversed returned rejected declined denied
		draft deleted chargeback abandoned`)
	// LevelWords are amounts that stand at a moment, and FlowWords those that move them.
	LevelWords    = NewSet("balance inventory headcount mrr arr backlog outstanding hand")
	FlowWords     = NewSet("new change delta churn expansion contraction added lost movement")
	PeriodicWords = NewSet("daily weekly monthly quarterly yearly eod history hist")
)

// Words of names that a question may leave out or imply.
var (
	// NameSuffixes say how a value is kept, and go unsaid: status_code, duration_ms.
	NameSuffixes = NewSet("name code id value text flag usd eur gbp cents ms sec seconds minutes kg km cm micros")
	SmallUnits   = NewSet("cents micros ms sec seconds minutes")
	// OngoingStates hold for a stretch of time, which no one date column gives.
	OngoingStates = NewSet("active open running current live employed pending")
	// LeadingNouns come first in names such as amount_paid, where most come last.
	LeadingNouns = NewSet("date amount number year total")
	// TableAffixes are parts of table names that go unsaid.
	TableAffixes = NewSet("data list info table tbl dim fct fact ref")
	// GenericColumns are in many tables, so they belong to the one named.
	GenericColumns = NewSet("name id title date description code type status details number first last full")
	RatingWords    = NewSet("rating score")
	KeyWords       = NewSet("id key code uuid guid no number sk fk")
	// TableKindWords say what kind of table it is, and not what it is about.
	TableKindWords = NewSet("ref list lookup master data info table")
)

// Words that say which rows count.
var (
	// ExclusionFlags mark rows that are no real business, and FlagFillers may stand beside them in a name.
	ExclusionFlags = NewSet("deleted removed test demo sandbox dummy")
	FlagFillers    = NewSet("flag soft date time timestamp utc fivetran account user data mode")
	// Yes and No are the values of a flag that is kept as text.
	Yes = Exactly("true t yes y 1")
	No  = Exactly("false f no n 0")
	// PlanWords name figures that are hoped for.
	PlanWords = NewSet("target budget forecast goal quota projection")
)

var totalName = regexp.MustCompile(`(?i)^\W*(?:(?:grand |sub-?)?totals?(?: \w+)?|[\w ]+ totals?|all|all \w+s|overall|world|worldwide|global|everyone)\W*$`)

// NamesTotal reports whether a stored value may stand for all the others, as "World" and "All regions" do.
func NamesTotal(value string) bool { return totalName.MatchString(value) }

// Subunits says how many of each make one unit of money, by stem.
var Subunits = map[string]int{"cent": 100, "micro": 1_000_000}

// Initialisms look like function words, but start names such as so_line, for sales order.
var Initialisms = Exactly("so do it us")

// NameParts are words that names are often glued together from.
var NameParts = strings.Fields(`id name type date code first last full number num count time year month day total amount price
	status start end key value city state country address phone email title level rate size max min avg unit list item line`)
