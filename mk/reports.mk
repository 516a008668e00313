# `make reports` rebuilds reports/. Other files add their own pages as prerequisites of it.

.PHONY: reports report-catalogue demo-plot

reports: report-catalogue ## rebuild the reference results in reports/

report-catalogue: $(PROGRAM)
	python3 -B reports/catalogue.py $(PROGRAM) reports

demo: demo-plot

demo-plot: $(PROGRAM)
	$(PROGRAM) plot --fn sqrelu --kind saturation -o $(BUILD)/sqrelu-saturation.png
