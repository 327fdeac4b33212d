package com.example.existing.boot4;

import com.example.existing.AbstractSliceTests;
import com.example.existing.MailController;

import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;

@WebMvcTest(controllers = MailController.class, properties = "backpressure.channels.audit.capacity=5")
class SliceTests extends AbstractSliceTests {

}
