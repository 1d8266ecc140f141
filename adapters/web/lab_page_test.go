package web

import (
	"bytes"
	"image/png"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/eval"
	"footnote/llm"
)

func (b *tab) stoppingAComparison() {
	b.open("/compare#token=" + admin)
	defer b.holdModel()()
	b.enter("Your question", bySupplier)
	b.sees("section:first-child .sentence", trap)
	b.press("button", "Stop")
	b.sees("section:last-child", "Stopped.")
	b.sees("section:first-child .sentence", trap)
	b.sees("button", "Compare")
	// The server has let go, or this would wait its turn for ever.
	b.modelGate.Store(nil)
	b.post(admin, "/compare", fields{"question": bySupplier}).expect(200, `"contestant":"standard"`)
}

// Two cases are compiled, and one needs the model.
func (b *tab) benchingWithARejectedKey() {
	b.restart(func(config *Config, _ *adapters.Config) {
		cases, _ := config.Lab.Cases()
		cases[2] = eval.Case{ID: "3", Question: forTheModel, Route: "sql", Database: "parcels", GoldSQL: cases[0].GoldSQL}
	})
	b.script.Store(new(func(llm.Request) (string, error) {
		return "", &llm.Error{Fault: llm.BadKey, Advice: "The model's provider rejected the key."}
	}))
	b.open("/bench#token=" + admin)
	b.sees("#cost", "likely about")
	b.press("button", "Run")
	b.sees("[role=alert]", "1 of 3 cases could not be run. The model's provider rejected the key.")
	b.sees(".tile:first-child .value", "2 of 3")
	b.sees(".tile.bad .value", "1 of 3")
	b.sees(".case .badge", "not run")
	b.inspect("bench-outage")

	b.until(`window.drawn = [], (pen => { const fill = pen.fillText;
		pen.fillText = function(text, ...rest) { drawn.push(text); fill.call(this, text, ...rest) }; return true })(OffscreenCanvasRenderingContext2D.prototype)`)
	b.press("button", "Export as PNG")
	picture := b.downloaded("footnote-bench.png")
	_, err := png.DecodeConfig(bytes.NewReader(picture))
	flowtest.Must(b, err)
	b.keep("bench-outage-export.png", picture)
	b.until("drawn.some(text => text.includes('1 of 3 cases could not be run')) && drawn[drawn.indexOf('All cases') - 1] === '67%%'")
}

// Each opinion costs 5 cents, which dwarfs what the model does.
func (b *tab) benchingWithADearJudge() {
	b.open("/bench#token=" + admin)
	b.sees("#cost", "likely about $0.02")
	b.press("[name=judge]", "")
	b.sees("#cost", "judged by dear: likely about $0.20")
	b.press("button", "Run")
	b.sees(".tile:last-child .value", "$0.10")
	b.sees(".spending tr", "Judge")
	b.press("summary", bySupplier)
	b.sees("details[open] .expected td", "Acme")
	b.press("summary", notInTheData)
	b.sees("details[open] .expected", "cannot answer")
	b.inspect("bench-judge")
}
