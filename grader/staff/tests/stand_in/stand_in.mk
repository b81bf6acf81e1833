# Read after an exercise's Makefile: links its driver with the stand-in card of card.h.

stand_in := $(BUILD)/stand_in/$(PROGRAM)
stand_in_objects := $(call objects_of,$(addprefix $(ROOT)/grader/staff/tests/stand_in/,card.c $(NAME).c))
stand_in_lacks := cudaEventCreate cudaEventElapsedTime cudaEventRecord cudaGetErrorName \
    cudaGetErrorString cudaLaunchHostFunc cudaMemsetAsync cudaStreamSynchronize emu_kind_name \
    emu_audit_begin emu_audit_end emu_audit_grant emu_audit_host_result emu_audit_place \
    emu_audit_result emu_connect emu_last_failure emu_write_profile \
    emu_steps_describe emu_steps_point_at emu_steps_report

$(stand_in): $(stand_in_objects) $(OBJ)/$(HERE)/source_notes.o \
    $(filter-out %/cycle_timer.c.o,$(driver_objects))
	$(Q)mkdir -p $(@D) && $(CC) $^ $(stand_in_lacks:%=-Wl,--defsym=%=card_lacks) $(LIBS) \
	    -lm -pthread -o $(partial) && $(publish)

-include $(stand_in_objects:.o=.d)
