package chart

import (
	"bytes"
	"image/png"
	"reflect"
	"testing"

	"footnote/internal/answer"
)

func TestEachStepOfAWaterfallStartsWhereTheLastEnded(t *testing.T) {
	q := answer.Query{View: answer.View{Waterfall: &answer.Waterfall{Title: "Change in revenue", Format: "money:USD", Bars: []answer.Bar{
		{Label: "July 2025", Value: 400}, {Label: "channel web", Value: -250}, {Label: "everything else", Value: 50}, {Label: "August 2025", Value: 200},
	}}}}
	want := []*Point{{Value: 400, Text: "$400.00"}, {Value: -250, Text: "-$250.00", From: 400}, {Value: 50, Text: "+$50.00", From: 150}, {Value: 200, Text: "$200.00"}}
	if got := Describe(q).Series[0].Points; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %+v, %+v, %+v", got[0], got[1], got[2], got[3])
	}
	drawn, err := Draw(q)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := png.Decode(bytes.NewReader(drawn.PNG)); err != nil {
		t.Error(err)
	}
}
