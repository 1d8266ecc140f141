package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Calendar says where the company's years and weeks begin.
type Calendar struct {
	FiscalYearStart string `yaml:"fiscal_year_start"`
	WeekStart       string `yaml:"week_start"`

	// FirstMonth and FirstWeekday are zero when unset. Monday is 1, and Sunday 7.
	FirstMonth   time.Month `yaml:"-"`
	FirstWeekday int        `yaml:"-"`
}

func (c *Calendar) parseCalendar() error {
	number, _ := strconv.Atoi(c.FiscalYearStart)
	for month := time.January; month <= time.December; month++ {
		if isNamed(c.FiscalYearStart, month.String()) || number == int(month) {
			c.FirstMonth = month
		}
	}
	if c.FiscalYearStart != "" && c.FirstMonth == 0 {
		return fmt.Errorf("fiscal_year_start is %q; write the month on whose first day the year starts, as April or 4", c.FiscalYearStart)
	}
	for day := 1; day <= 7; day++ {
		if isNamed(c.WeekStart, time.Weekday(day%7).String()) {
			c.FirstWeekday = day
		}
	}
	if c.WeekStart != "" && c.FirstWeekday == 0 {
		return fmt.Errorf("week_start is %q; write a day, such as Monday or Sunday", c.WeekStart)
	}
	return nil
}

func isNamed(text, name string) bool {
	return strings.EqualFold(text, name) || strings.EqualFold(text, name[:3])
}
