package slack

import (
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"footnote/adapters/internal/message"
)

const (
	// fewRows are read at a glance, and need no sorting.
	fewRows  = 5
	pageSize = 15
)

func table(t message.Table, sortable bool) slack.Block {
	if sortable && len(t.Rows) > fewRows {
		return sortableTable(t)
	}
	block := slack.NewTableBlock("")
	for _, numeric := range t.Numeric {
		setting := slack.ColumnSetting{Align: slack.ColumnAlignmentLeft, IsWrapped: true}
		if numeric {
			setting = slack.ColumnSetting{Align: slack.ColumnAlignmentRight}
		}
		block.ColumnSettings = append(block.ColumnSettings, setting)
	}
	for _, row := range slices.Concat([][]string{t.Header}, t.Rows) {
		cells := make([]slack.TableCell, len(row))
		for i, text := range row {
			cells[i] = slack.NewTableRawTextCell(filled(text))
		}
		block.AddRow(cells...)
	}
	return block
}

// sortableTable gives each number its value, or 9 would sort after 10.
func sortableTable(t message.Table) slack.Block {
	block := slack.NewDataTableBlock(message.Clip(filled(strings.Join(t.Header, ", ")), maxButtonText))
	block.PageSize = pageSize
	for n, row := range slices.Concat([][]string{t.Header}, t.Rows) {
		cells := make([]slack.DataTableCell, len(row))
		for i, text := range row {
			cells[i] = slack.NewDataTableRawTextCell(filled(text))
			if n > 0 && t.Values[n-1][i] != nil {
				cells[i] = slack.NewDataTableRawNumberCell(*t.Values[n-1][i]).WithText(text)
			}
		}
		block.Rows = append(block.Rows, cells)
	}
	return block
}

// filled stands in for an empty cell, which is refused.
func filled(text string) string {
	if text == "" {
		return " "
	}
	return text
}
