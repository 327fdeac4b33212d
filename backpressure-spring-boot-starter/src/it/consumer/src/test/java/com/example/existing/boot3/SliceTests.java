package com.example.existing.boot3;

import com.example.existing.AbstractSliceTests;
import com.example.existing.MailController;

import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;

@WebMvcTest(controllers = MailController.class, properties = "backpressure.channels.audit.capacity=5")
class SliceTests extends AbstractSliceTests {

}
